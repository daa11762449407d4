BEGIN TRANSACTION;
CREATE TABLE imdb_people (
	position INTEGER NOT NULL,
	id VARCHAR(255) NOT NULL,
	kind VARCHAR(16),
	names TEXT,
	born TEXT,
	died TEXT,
	gender VARCHAR(16),
	birth_places TEXT,
	death_places TEXT,
	places TEXT,
	urls TEXT,
	identifiers TEXT,
	occupations TEXT,
	genres TEXT,
	descriptions TEXT,
	related TEXT,
	latitude DOUBLE,
	longitude DOUBLE,
	extras TEXT,
	PRIMARY KEY (position)
);
INSERT INTO "imdb_people" VALUES(1,'nm9000001',NULL,'Ada QuillАда Квилл','1950',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE INDEX by_id ON imdb_people (id);
COMMIT;
