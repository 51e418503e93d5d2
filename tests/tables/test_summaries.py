"""Rows that sum up the others are found by their values, and honest rows are left alone."""

import numpy as np
import pandas as pd
import pytest

from certbound import InputError
from certbound.tables import read_table

Y, P = np.random.default_rng(0).uniform(0, 4, (2, 60)).round(2)
FRAME = pd.DataFrame({"y": Y, "p": P}, index=[f"s{at}" for at in range(60)])
ROWS = FRAME.to_csv(header=False)
MEANS = f"{Y.mean():.3f},{P.mean():.3f}\n"


def read(file, **options):
    with read_table(file, **({"numbers": ["y", "p"]} | options)) as table:
        return table.rows.fetchall(), table.skipped


def summary(*statistics, digits=2):
    return FRAME.agg(list(statistics)).round(digits).to_csv(header=False)


SUMMED_UP = {
    "no label": ROWS + "," + MEANS,
    "another language": ROWS + "合計," + f"{Y.sum():.1f},{P.sum():.1f}\n",
    "first": "Average," + MEANS + ROWS,
    "both ends": summary("mean") + ROWS + summary("sum"),
    "two": ROWS + summary("mean", "std"),
    "median": ROWS + summary("median", digits=3),
    "extremes": ROWS + summary("min", "max"),
    "count": ROWS + summary("count"),
    "mixed": ROWS + f"All,{Y.sum():.2f},{P.mean():.2f}\n",
    "one column": ROWS + f"Mean,,{P.mean():.2f}\n",
    "describe": ROWS + FRAME.describe().to_csv(header=False),
    "with one that is not known": ROWS + summary("mean") + "RMSE,1.5,1.5\n",
    "with the mean of the ids": ROWS.replace("s", "") + f"29.5,{Y.mean():.2f},{P.mean():.2f}\n",
    "numbered like a row": ROWS + f"s60,{Y.mean()},{P.mean()}\n",
}


@pytest.mark.parametrize("form", SUMMED_UP)
def test_summaries_can_be_dropped(saved, form):
    rows, skipped = read(saved("id,y,p\n" + SUMMED_UP[form]), summary_rows="drop")
    assert (rows, skipped) == (list(zip(Y, P, strict=True)), {"summary": SUMMED_UP[form].count("\n") - 60})


@pytest.mark.parametrize("writer", ["to_csv", "to_json", "to_parquet", "to_excel"])
@pytest.mark.parametrize("labelled", [True, False])
def test_a_summary_needs_a_choice_in_every_format(tmp_path, writer, labelled):
    frame = pd.concat([FRAME, FRAME.agg(["mean"]).round(2)])
    options = {"index": False} | ({"orient": "records"} if writer == "to_json" else {})
    getattr(frame, writer)(file := tmp_path / "table.xlsx", **({} if labelled else options))
    with pytest.raises(InputError, match=r"row 6[12] \(mean\).*--summary-rows"):
        read(file)
    assert len(read(file, summary_rows="keep")[0]) == 61


def test_the_mean_of_classes_or_of_errors_is_a_summary(saved):
    for file, options in [
        (saved("y,p\n" + "0,1\n1,1\n0,0\n0,0\n" * 20 + "0.25,0.5\n"), {"numbers": [], "classes": ["y", "p"]}),
        (saved("y\n" + "0\n1\n0\n0\n0\n" * 20 + "0.2\n", "b.csv"), {"numbers": ["y"]}),
    ]:
        assert read(file, **options, summary_rows="drop")[1] == {"summary": 1}


@pytest.mark.parametrize("statistic", ["mean", "sum"])
def test_a_summary_is_found_below_many_rows(saved, statistic):
    frame = pd.DataFrame(np.random.default_rng(0).random((30_000, 2)), columns=["y", "p"])
    with pytest.raises(InputError, match="row 30001 "):
        read(saved(pd.concat([frame, frame.agg([statistic])]).to_dict("list")))


@pytest.mark.parametrize("statistic", ["mean", "sum"])
@pytest.mark.parametrize("ids", [True, False])
def test_subtotals_are_summaries(saved, statistic, ids):
    text = "id,y,p\n"
    for at, site in enumerate(["north", "south", "east"]):
        run = FRAME[20 * at : 20 * at + 20]
        text += (run if ids else run.set_axis([site] * 20)).to_csv(header=False)
        text += f"{site} all,{run.y.agg(statistic):.2f},{run.p.agg(statistic):.2f}\n"
    file = saved(text + summary(statistic))
    with pytest.raises(InputError, match=r"row 22 .*row 43 .*row 64 "):
        read(file)
    assert read(file, summary_rows="drop") == (list(zip(Y, P, strict=True)), {"summary": 4})
    with pytest.raises(InputError, match=f"row {2 + Y.argmax() + Y.argmax() // 20}, column 'y'"):
        read(file, summary_rows="drop", ranges={"y": (0, Y.max() - 0.001)})


HONEST = {
    "constant": "y,p\n" + "1,1\n" * 50,
    "zeros with ids": "id,y,p\n" + "".join(f"{at},0,0\n" for at in range(50)),
    "one error at each end": "y,p\n1,0\n" + "0,0\n" * 500 + "1,0\n",
    "small clusters": "id,y,p\n"
    + "".join(f"{at},{(at + row) % 7 // 6},0\n" for at in range(300) for row in range(at % 2 * 3 + 1)),
    "tiny": "y,p\n1,1\n3,3\n2,2\n",
    "tiny with names": "id,y,p\nAnn,1,2\nBo,1,1\nCarla,2,3\n",
    "counting": "y,p\n" + "".join(f"{at},{at}\n" for at in range(5000)),
    "a numbered row at the mean": f"id,y,p\n{ROWS}s60,{Y.mean():.2f},{P.mean():.2f}\n",
    "a row called Total": f"id,y,p\n{ROWS}Total,1.25,3.5\n",
    "hashes": "id,y,p\n7d0e,1,0\n1b2c,0,1\n4400,1,1\n1234,1,1\n",
    "sorted by a rare category": "id,y,p\n"
    + "".join(f"n,{y},{p}\n" for y, p in zip(Y, P, strict=True))
    + f"x1,{Y.var():.2f},{P.mean():.2f}\nx1,1.11,2.22\n",
    "a note on the last row": "y,p,note\n" + "0,0,\n" * 50 + "0,0,checked\n",
    "an odd id among 0s and 1s": "id,y,p\n" + "".join(f"{at},{at % 2},0\n" for at in range(50)) + "extra,0,0\n",
    "sorted, with a tie in a new category": "id,y,p\n"
    + "".join(f"g,{y},{p}\n" for y, p in zip(Y, P, strict=True))
    + "g,4.75,4.25\nh,4.75,4.25\n",
    "sorted by an id that is blank": "id,y,p\n,0,0\n"
    + "".join(f"{at},{y},{p}\n" for at, (y, p) in enumerate(zip([0, *Y], [0, *P], strict=True))),
    "a last subject that is average": "id,y,p\n"
    + "".join(f"g,{y},{p}\n" for y, p in zip(Y, P, strict=True))
    + f"h,{Y.mean():.1f},{P.mean():.1f}\n" * 4,
    "mistakes on one rare category": "id,y,p\n" + ("a,1,1\n" * 15 + "b,1,0\n") * 5 + "a,0,0\n" * 20,
    "a small count below a row at the mean": "id,y,p\n"
    + "".join(f"g,{y},{y}\n" for y in [0, 1, 2, 3, 7, 17, 1, 4, 0, 5] * 4)
    + "h,4,4\ng,1,1\n",
}


@pytest.mark.parametrize("form", HONEST)
def test_honest_rows_are_all_read(saved, form):
    assert len(read(saved(HONEST[form]))[0]) == HONEST[form].count("\n") - 1


def test_a_summary_is_found_below_many_sorted_rows(saved):
    frame = pd.DataFrame(np.sort(np.random.default_rng(0).random((50_000, 2)), axis=0), columns=["y", "p"])
    with pytest.raises(InputError, match="row 50001 "):
        read(saved(pd.concat([frame, frame.agg(["mean"])]).to_dict("list")))


def test_a_summary_is_found_away_from_the_ends(saved):
    by_value = pd.concat([FRAME, FRAME.agg(["mean"]).round(2)]).sort_values("y").to_csv()
    for text in (by_value, "id,y,p\n" + ROWS + summary("sum") + "".join(f"t{at},1,{at}\n" for at in range(20))):
        assert read(saved(text), summary_rows="drop")[1] == {"summary": 1}
    with pytest.raises(InputError, match=r"row 62 \(mean\)"):
        read(saved(FRAME.to_csv(index=False) + MEANS + "1.5,1.5\n"))


@pytest.mark.parametrize("last", ["Accuracy,0.75\n", "Richtig,75%\nF1,0.8\n"])
def test_a_score_below_classes_is_a_summary(saved, last):
    file = saved("y,p\n" + "cat,dog\ncat,cat\ndog,dog\ndog,dog\n" * 10 + last)
    assert read(file, numbers=[], classes=["y", "p"], summary_rows="drop")[1] == {"summary": last.count("\n")}


def test_the_root_of_the_mean_loss_is_a_summary(saved):
    with pytest.raises(InputError, match="root of the mean"):
        read(saved(FRAME.y.to_csv() + f"RMSE,{Y.mean() ** 0.5:.3f}\n"), numbers="y")


@pytest.mark.parametrize("above", [True, False])
def test_subtotals_of_small_groups_are_dropped_too(saved, above):
    text = "site,y,p\n"
    for site, run in {"a": FRAME[:30], "b": FRAME[30:32], "c": FRAME[32:33], "d": FRAME[33:]}.items():
        lines = [
            run.set_axis([site] * len(run)).to_csv(header=False),
            f"{site} sum,{run.y.sum():.2f},{run.p.sum():.2f}\n",
        ]
        text += "".join(lines[::-1] if above else lines)
    assert read(saved(text), summary_rows="drop") == (list(zip(Y, P, strict=True)), {"summary": 4})


def test_summaries_are_found_in_a_folder(saved, tmp_path):
    saved("id,y,p\n" + ROWS + summary("mean"), "site=a/rows.csv")
    saved(FRAME.mean().to_json(), "summary.json")
    with pytest.raises(InputError, match="sum up"):
        read(tmp_path)
    assert read(tmp_path, summary_rows="drop") == (list(zip(Y, P, strict=True)), {"summary": 2})


def long_frame(n=42_000):
    rng = np.random.default_rng(0)
    sites = rng.choice(["north", "south", "Tuvalu", "Nauru"], n, p=[0.5, 0.4995, 0.0003, 0.0002])
    return pd.DataFrame({"id": np.arange(n).astype(str), "site": sites, "y": rng.random(n), "p": rng.random(n)}).round(
        4
    )


@pytest.mark.parametrize(("label", "statistic", "summed"), [("id", "mean", None), ("site", "sum", 30_000)])
def test_a_summary_is_found_deep_in_a_long_file(saved, label, statistic, summed):
    frame = long_frame().drop(columns=["id"] * (label == "site"))
    row = pd.DataFrame([{label: "Total", **frame[["y", "p"]][:summed].agg(statistic).round(4)}])
    file = saved(pd.concat([frame[:30_000], row, frame[30_000:]]).to_csv(index=False))
    with pytest.raises(InputError, match=r"in row 30002 \((mean|total)\)\. "):
        read(file)
    assert read(file, summary_rows="drop") == (list(zip(frame.y, frame.p, strict=True)), {"summary": 1})


def test_subtotals_are_found_when_the_first_comes_late(saved):
    frame = long_frame().drop(columns="id").sort_values("site", ascending=False)
    runs = (run for _, run in frame.groupby("site", sort=False) if len(run) > 100)
    text = "".join(run.to_csv(index=False, header=False) + f"Sum,{run.y.sum()},{run.p.sum()}\n" for run in runs)
    assert read(saved("site,y,p\n" + text + "east,1,1\n" * 20), summary_rows="drop")[1] == {"summary": 2}


def test_a_summary_is_found_in_partitioned_parquet_but_rare_groups_are_rows(tmp_path):
    frame = long_frame()
    frame.to_parquet(tmp_path / "honest", partition_cols=["site"])
    assert len(read(tmp_path / "honest")[0]) == len(frame)
    row = pd.DataFrame([{"id": "Mean", "site": "north", **frame[["y", "p"]].mean()}])
    pd.concat([frame[:9], row, frame[9:]]).to_parquet(tmp_path / "summed", partition_cols=["site"], index=False)
    assert read(tmp_path / "summed", summary_rows="drop")[1] == {"summary": 1}


def test_a_rare_label_near_the_mean_of_one_column_is_a_row(saved):
    rows = [f"{at},{y}\n" for at, y in enumerate(np.tile(Y, 2))]
    rows.insert(50, f"unknown,{Y.mean():.2f}\n")
    assert read(saved("id,y\n" + "".join(rows)), numbers="y")[1] == {}


def test_a_rare_label_among_sorted_equal_values_is_a_row(saved):
    rows = "a,0,0\n" * 25_000 + "".join("a,1,1\n" * 500 + f"rare{'x' * at},1,1\n" for at in range(5))
    assert read(saved("site,y,p\n" + rows))[1] == {}
