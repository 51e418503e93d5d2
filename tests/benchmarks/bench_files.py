"""Time and memory of `certbound certify` on small and large files, beside DuckDB's own average."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROWS = 50_000_000
CSV_ROWS = 5_000_000
JSON_ROWS = 500_000
SAMPLE = f"""
    SELECT y, y + 0.8 * (random() + random() + random() - 1.5) AS p, 'site ' || i % 8 AS site
    FROM (SELECT i, 4 * random() AS y FROM range({ROWS}) AS rows(i))
"""
# DuckDB runs in a child each time, since a child's peak memory counts what its parent held.
DUCKDB = """
import duckdb, json, sys, time
duckdb.execute("SET enable_progress_bar = false")
start = time.process_time()
rows = duckdb.execute(sys.argv[1]).fetchall()
print(json.dumps({"rows": rows, "seconds": time.process_time() - start}))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    printed: dict


def run(folder, *arguments):
    # An installed package starts from bytecode.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode"))}
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE) as child:
        printed = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, json.loads(printed))


def query(folder, sql):
    return run(folder, "-c", DUCKDB, sql)


def certify(folder, file, *flags):
    options = ["--label", "y", "--prediction", "p", "--range", "0", "4", "--json", *flags]
    return run(folder, "-m", "certbound", "certify", file, *options)


def compared(folder, title, file, flags=(), repeats=2):
    ours = min((certify(folder, file, *flags) for _ in range(repeats)), key=lambda result: result.seconds)
    grouping = " GROUP BY site" if flags else ""
    average = f"SELECT avg((y - p)^2) FROM '{file}'{grouping}"
    theirs = min(query(folder, average).printed["seconds"] for _ in range(repeats))
    print(f"| {title} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {theirs:.2f} |")
    return ours, theirs


def main():
    print("## Files\n")
    print(
        "`certbound certify` as a whole process, start-up included, beside the time that DuckDB takes for the query "
        "`avg((y - p)^2)` alone, which checks nothing and bounds nothing. Labels are uniform on [0, 4]. "
        "Times are CPU seconds on all cores, the best of up to two runs.\n"
    )
    print("| File | certbound, s | Peak memory, MB | DuckDB's average, s |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        query(
            folder,
            f"SELECT setseed(0); COPY ({SAMPLE}) TO 'large.parquet';"
            f"COPY (FROM 'large.parquet' LIMIT {CSV_ROWS}) TO 'large.csv';"
            f"COPY (FROM 'large.parquet' LIMIT {JSON_ROWS}) TO 'large.jsonl' (FORMAT json);"
            "COPY (FROM 'large.parquet' LIMIT 1000) TO 'small.csv'",
        )
        small, _ = compared(folder, "CSV, 1,000 rows", "small.csv")
        compared(folder, f"CSV, {CSV_ROWS:,} rows", "large.csv")
        with Path(folder, "large.csv").open("a") as stream:
            stream.write("\n,,\n")
        compared(folder, "the same with blank rows", "large.csv", repeats=1)
        compared(folder, f"JSON Lines, {JSON_ROWS:,} rows", "large.jsonl", repeats=1)
        large, average = compared(folder, f"Parquet, {ROWS:,} rows", "large.parquet")
        compared(folder, "the same in 8 groups", "large.parquet", ["--by", "site"])
        clipped_loss = "(y - greatest(0, least(4, p)))^2"
        [[deviation]] = query(folder, f"SELECT stddev({clipped_loss}) FROM 'large.parquet'").printed["rows"]
    slack = large.printed["bound"] - large.printed["empirical_risk"]
    normal_slack = NormalDist().inv_cdf(0.95) * deviation / ROWS**0.5
    print(
        f"\nBeyond start-up (the time for 1,000 rows), the Parquet file takes "
        f"{(large.seconds - small.seconds) / average:.1f} times as long as DuckDB's average. "
        f"Its bound's slack is {slack / normal_slack:.3f} times that of normal theory, which has no guarantee."
    )


if __name__ == "__main__":
    main()
