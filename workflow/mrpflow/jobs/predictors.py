from mrpflow.areas.predictors import read_predictors
from mrpflow.jobs.context import Context
from mrpflow.layout import PREDICTORS
from mrpflow.study.sources import Predictor
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(job: Context, predictors: dict[str, Predictor], variables: Variables) -> None:
    write_parquet(read_predictors(predictors, variables, job.paths), job.folder / PREDICTORS)
