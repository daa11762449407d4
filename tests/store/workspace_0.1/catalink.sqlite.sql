BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE batches (
	id VARCHAR(16) NOT NULL,
	catalog VARCHAR(64) NOT NULL,
	collection VARCHAR(64) NOT NULL,
	entity VARCHAR(64) NOT NULL,
	task VARCHAR(32) NOT NULL,
	wiki VARCHAR(255) NOT NULL,
	sandbox BOOLEAN NOT NULL,
	undoes VARCHAR(16),
	started_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('b1','imdb','people','person','upload','www.wikidata.org',0,NULL,'2027-01-01 00:00:00.000000');
CREATE TABLE edits (
	batch VARCHAR(16) NOT NULL,
	number INTEGER NOT NULL,
	action VARCHAR(16) NOT NULL,
	qid VARCHAR(16) NOT NULL,
	property VARCHAR(16) NOT NULL,
	value TEXT NOT NULL,
	is_link BOOLEAN NOT NULL,
	score DOUBLE,
	statement_id VARCHAR(64) NOT NULL,
	old_statement JSON,
	new_statement JSON,
	state VARCHAR(16) NOT NULL,
	reason TEXT,
	base_revision BIGINT NOT NULL,
	revision BIGINT,
	sent_at DATETIME NOT NULL,
	seen_at DATETIME,
	PRIMARY KEY (batch, number)
);
INSERT INTO "edits" VALUES('b1',1,'add','Q1','P345','nm9000001',1,0.99,'Q1$a',NULL,NULL,'done',NULL,1,2,'2027-01-01 00:00:00.000000',NULL);
CREATE TABLE facts (
	name VARCHAR(128) NOT NULL,
	value JSON NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE imports (
	token VARCHAR(16) NOT NULL,
	catalog VARCHAR(64) NOT NULL,
	part VARCHAR(64) NOT NULL,
	row_model VARCHAR(32) NOT NULL,
	columns JSON NOT NULL,
	rows BIGINT NOT NULL,
	filled JSON NOT NULL,
	skipped JSON NOT NULL,
	source TEXT NOT NULL,
	source_date DATETIME,
	details JSON NOT NULL,
	imported_at DATETIME NOT NULL,
	PRIMARY KEY (token)
);
INSERT INTO "imports" VALUES('aaed33c61fe9778b','imdb','people','record','["id", "kind", "names", "born", "died", "gender", "birth_places", "death_places", "places", "urls", "identifiers", "occupations", "genres", "descriptions", "related", "latitude", "longitude", "extras"]',1,'{"id": 1, "kind": 0, "names": 1, "born": 1, "died": 0, "gender": 0, "birth_places": 0, "death_places": 0, "places": 0, "urls": 0, "identifiers": 0, "occupations": 0, "genres": 0, "descriptions": 0, "related": 0, "latitude": 0, "longitude": 0, "extras": 0}','{}','made up',NULL,'{}','2027-01-04 15:53:33.000000');
CREATE TABLE merges (
	old_id VARCHAR(16) NOT NULL,
	new_id VARCHAR(16) NOT NULL,
	PRIMARY KEY (old_id)
);
INSERT INTO "merges" VALUES('Q2','Q3');
CREATE TABLE offers (
	catalog VARCHAR(64) NOT NULL,
	collection VARCHAR(64) NOT NULL,
	channel VARCHAR(32) NOT NULL,
	qid VARCHAR(16) NOT NULL,
	tid VARCHAR(255) NOT NULL,
	arrived_at DATETIME,
	checked_at DATETIME NOT NULL,
	PRIMARY KEY (catalog, collection, channel, qid, tid)
);
INSERT INTO "offers" VALUES('imdb','people','quickstatements','Q4','nm9000004',NULL,'2027-01-01 00:00:00.000000');
CREATE TABLE verdicts (
	id INTEGER NOT NULL,
	catalog VARCHAR(64) NOT NULL,
	collection VARCHAR(64) NOT NULL,
	qid VARCHAR(16) NOT NULL,
	tid VARCHAR(255) NOT NULL,
	verdict VARCHAR(16) NOT NULL,
	source VARCHAR(16) NOT NULL,
	reason TEXT NOT NULL,
	decided_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "verdicts" VALUES(1,'imdb','people','Q2','nm9000002','wrong','wikidata','removed','2027-01-01 00:00:00.000000');
CREATE INDEX ix_edits_state ON edits (state);
COMMIT;
