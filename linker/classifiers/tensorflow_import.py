"""Keras and TensorFlow, loaded without their chatter on standard error, which cron would mail to the user."""

import os
from contextlib import suppress

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import keras
import tensorflow as tf

__all__ = ["keras", "tf"]

tf.get_logger().setLevel("ERROR")
# Folds run side by side instead. A program that has used TensorFlow already keeps its own settings.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
