"""The operator and the DAG, on a stand-in for the few names that they take from Airflow."""

import logging
import sys
import unittest
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock, patch

SCRIPTS = Path(__file__).resolve().parents[4] / "submit-scripts"


class Retry(Exception):
    pass


class GiveUp(Exception):
    pass


class BaseOperator:
    made: list[Any] = []
    log = logging.getLogger("task")

    def __init__(self, **settings: object) -> None:
        self.settings = settings
        self.made.append(self)


airflow = MagicMock(BaseOperator=BaseOperator, AirflowException=Retry, AirflowFailException=GiveUp)
for module in ("", ".sdk", ".exceptions", ".timetables", ".timetables.interval"):
    sys.modules["airflow" + module] = airflow
sys.path.insert(0, str(SCRIPTS / "airflow"))

import cairn_dag  # noqa: E402
from cairn_operator import CairnOperator  # noqa: E402


class AirflowTest(unittest.TestCase):
    def test_a_run_goes_up_to_its_day_in_production_and_has_no_start(self) -> None:
        task = BaseOperator.made[0]
        self.assertIn("end_time", task.template_fields)
        self.assertEqual(airflow.DAG.call_args.kwargs["max_active_runs"], 1)
        task.script = str(SCRIPTS / Path(task.script).name)
        task.end_time = "2025-03-05"
        task.print_only = True
        with self.assertLogs("task") as log:
            task.execute({})
        self.assertIn("--end-time 2025-03-05 --set cairn.environment=prod", log.output[-1])
        self.assertNotIn("--start-time", log.output[-1])

    def test_the_day_is_that_of_the_zone(self) -> None:
        local_day = airflow.DAG.call_args.kwargs["user_defined_macros"]["local_day"]
        with patch.object(cairn_dag, "ZONE", "Asia/Tokyo"):
            start = datetime.fromisoformat("2025-06-30T18:00:00+00:00")
            self.assertEqual(str(local_day(start)), "2025-07-01")
        self.assertEqual(local_day(None), "")

    def test_only_bad_arguments_are_not_retried(self) -> None:
        for status, failure in ((1, Retry), (2, GiveUp), (3, Retry), (4, Retry)):
            with self.assertRaises(failure):
                CairnOperator(script="sh", options=["-c", f"exit {status}"]).execute({})


if __name__ == "__main__":
    unittest.main()
