"""Runs each argument as SQL, and ends without stopping Spark."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
for statement in sys.argv[1:]:
    spark.sql(statement).collect()
