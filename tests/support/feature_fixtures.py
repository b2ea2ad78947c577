import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def counts():
    """Synthetic counts: 80 genes in 6 groups of 3."""
    rng = np.random.default_rng(1)
    levels = rng.normal(5, 1.5, (80, 1)) + np.repeat(rng.normal(0, 0.7, (80, 6)), 3, axis=1)
    values = rng.poisson(np.exp(levels + rng.normal(0, 0.1, (80, 18))) * rng.uniform(0.7, 1.4, 18))
    columns = [f"M{group}_{replicate}" for group in range(1, 7) for replicate in (1, 2, 3)]
    return pd.DataFrame(values, pd.Index([f"G{at:03}" for at in range(80)], name="gene"), columns)


@pytest.fixture
def sheet(counts):
    return pd.DataFrame({"sample": counts.columns, "model": [name[:2] for name in counts.columns]})


@pytest.fixture
def features(tmp_path, monkeypatch, command):
    """Run the command on a matrix and perhaps a sheet. Gives the JSON, or the refusal as text."""
    monkeypatch.chdir(tmp_path)

    def run(matrix, *words, sheet=None, name="matrix.csv"):
        if isinstance(matrix, str):
            (tmp_path / name).write_text(matrix, encoding="utf-8")
        elif matrix is not None:
            matrix.to_csv(name)
        if sheet is not None:
            sheet.to_csv("sheet.csv", index=False)
            words = ("--samples", "sheet.csv", *words)
        status, output, errors = command("features", name, *words, "--json")
        assert status == (2 if errors else 0)
        return errors or json.loads(output)

    return run
