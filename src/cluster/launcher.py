"""Starts `wharf task` on Spark's workers. It knows nothing of exports.

Wharf writes orders to one named pipe in the folder given, and reads replies from another, each a
line of JSON. When the orders end, as they do if Wharf is killed, so does the application.

Only this machine needs Python: the job is made of JVM objects alone.
"""

import json
import os
import shutil
import sys
import tarfile
import threading
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext, SparkFiles

FOLDER = Path(sys.argv[1])


def open_pipe(name: str, flags: int) -> int:
    """Does not wait for the other end, which may be dead by now."""
    pipe = os.open(FOLDER / name, flags | os.O_NONBLOCK)
    os.set_blocking(pipe, True)
    return pipe


def reply(**fields: Any) -> None:
    with open(open_pipe("replies", os.O_WRONLY), "w") as replies:
        print(json.dumps(fields), file=replies)


def start(settings_file: str) -> Any:
    """The file's settings go over those of spark-defaults.conf."""
    SparkContext._ensure_initialized()
    java = SparkContext._jvm.java
    settings = SparkConf()
    if settings_file:
        extra = java.util.Properties()
        extra.load(java.io.StringReader(Path(settings_file).read_text("utf-8-sig")))
        settings.setAll([(name, extra[name].strip()) for name in extra.stringPropertyNames()])
    return SparkContext(conf=settings)


def pack(files: dict[str, str]) -> Path:
    bundle = FOLDER / "wharf.tar"
    with tarfile.open(bundle, "w", dereference=True) as archive:
        for name, path in files.items():
            archive.add(path, name)
    return bundle


def run(spark: Any, job: int, ticket: str, tasks: int) -> None:
    cores = spark.getConf().get("spark.task.cpus", "1")
    lines = [f"{ticket} {cores} {task}" for task in range(tasks)]
    bundle = SparkFiles.get("wharf") if spark.master.startswith("local") else "./wharf"
    # Spark unpacks files without their modes.
    command = ["/bin/sh", "-c", 'chmod u+x "$0" && exec "$0" task', f"{bundle}/bin/wharf"]
    try:
        spark.setJobDescription("wharf export")
        spark._jsc.parallelize(lines, tasks).pipe(command).count()
    except Py4JJavaError as error:
        reply(job=job, failure=str(error.java_exception.getMessage()).splitlines()[0])


def main() -> None:
    with open(open_pipe("orders", os.O_RDONLY)) as pipe:
        orders = map(json.loads, pipe)
        setup = next(orders)
        bundle = pack(setup["files"])
        spark = start(setup["settings"])
        spark.addArchive(f"{bundle.as_uri()}#wharf")
        setting = spark.getConf().get
        host = setting("spark.driver.host")
        reply(
            host=host,
            bind=setting("spark.driver.bindAddress", host),
            port=setting("spark.wharf.port", "0"),
            patience=setting("spark.wharf.startTimeout", "10m"),
        )
        job = None
        for order in orders:
            spark.cancelAllJobs()
            job = threading.Thread(target=run, args=[spark], kwargs=order, daemon=True)
            job.start()
    if job:
        job.join(1)
    spark.stop()


if __name__ == "__main__":
    try:
        main()
    finally:
        shutil.rmtree(FOLDER, ignore_errors=True)
