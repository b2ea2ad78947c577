"""Run R on a table, to compare its packages with Intraclass."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd


def run_r(code: str, table: pd.DataFrame) -> pd.DataFrame:
    """Run `code` with the table as the data frame `data`, and return the data frame it leaves in `result`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "data.csv", index=False)
        script = f'data <- read.csv("data.csv")\n{code}\nwrite.csv(result, "result.csv", row.names = FALSE)\n'
        (folder / "script.R").write_text(script, encoding="utf-8")
        run = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode:
            raise RuntimeError(f"R failed:\n{run.stderr[-2000:]}")
        return pd.read_csv(folder / "result.csv")
