#!/usr/bin/env python3
"""Adds cairn materialize as a step to an EMR 7 cluster that has Delta on, and waits for it."""

import sys

import job

ENDS = {"COMPLETED": 0, "CANCELLED": 1, "FAILED": 1, "INTERRUPTED": 1}


def main() -> int:
    parser = job.new_parser(__doc__)
    parser.add_argument("--cluster-id", required=True, help="such as j-2AXXXXXXGAPLF")
    parser.add_argument("--jar", required=True, help="cairn.jar on S3")
    job.add_conf(parser)
    options, arguments = job.parse(parser)

    # Cancelling a step ends only its own process, so the driver has to be that process.
    submit = ["spark-submit", "--deploy-mode", "client", *job.spark_options(options.conf)]
    step = {
        "Name": job.title(options),
        "ActionOnFailure": "CONTINUE",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": [*submit, options.jar, *arguments]},
    }
    request = {"JobFlowId": options.cluster_id, "Steps": [step]}
    if options.print:
        return job.show(request)

    import boto3  # Printing needs no SDK.

    emr = boto3.client("emr")
    cluster = options.cluster_id
    step_id = emr.add_job_flow_steps(**request)["StepIds"][0]
    return job.follow(
        f"Step {step_id}",
        lambda: str(emr.describe_step(ClusterId=cluster, StepId=step_id)["Step"]["Status"]["State"]),
        ENDS,
        lambda: emr.cancel_steps(ClusterId=cluster, StepIds=[step_id]),
    )


if __name__ == "__main__":
    sys.exit(main())
