"""Brings every table up to date each night. Copy it, with cairn_operator.py, to the DAG folder."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable
from cairn_operator import CairnOperator

# The same as cairn.time-zone.
ZONE = "UTC"


def local_day(start: datetime | None) -> date | str:
    """Airflow's own ds is the day in UTC. A run that is started by hand may have no date."""
    return start.astimezone(ZoneInfo(ZONE)).date() if start else ""


with DAG(
    dag_id="cairn",
    # With a data interval, a run's logical date is on the day that has just ended.
    schedule=CronDataIntervalTimetable("0 3 * * *", timezone=ZONE),
    start_date=datetime(2025, 1, 1, tzinfo=ZoneInfo(ZONE)),
    user_defined_macros={"local_day": local_day},
    # One run makes up for all missed ones. True is safe too: an old day's run leaves later days
    # alone, and finds nothing to do where the tables are fresh.
    catchup=False,
    # More would only wait for each other's lock.
    max_active_runs=1,
) as dag:
    CairnOperator(
        task_id="materialize",
        script="/opt/cairn/submit-scripts/spark_submit.py",
        options=["--definitions", "/etc/cairn/definitions", "--config", "/etc/cairn/cairn.conf"],
        end_time="{{ local_day(logical_date | default(none)) }}",
        retries=3,
        # Longer than cairn.lock.lease, so that a dead run's lock has lapsed.
        retry_delay=timedelta(minutes=5),
    )
