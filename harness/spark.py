"""Where Spark is, and what its programs need to run on loopback."""

import os
from pathlib import Path

PREFIX = (Path(__file__).parent.parent / ".env" / "spark").resolve()
SPARK_HOME = PREFIX / "lib" / "python3.14" / "site-packages" / "pyspark"
JAVA_HOME = PREFIX / "lib" / "jvm"


def spark_environment() -> dict[str, str]:
    """The whole environment of a Spark program, but for HOME."""
    return {
        "SPARK_HOME": str(SPARK_HOME),
        "JAVA_HOME": str(JAVA_HOME),
        "PATH": f"{PREFIX / 'bin'}:{os.defpath}",
        "PYSPARK_PYTHON": str(PREFIX / "bin" / "python"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
    }
