"""Prestruct as scikit-learn estimators."""

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from prestruct_core.data.columns import Column, Kind
from prestruct_core.data.roles import describe_columns
from prestruct_core.data.values import gaps, label_text
from prestruct_core.discovery.suggestion import Move, Suggestion
from prestruct_core.errors import UserError
from prestruct_core.network.model import Model
from prestruct_core.network.options import NetworkOptions
from prestruct_core.network.training import train
from prestruct_core.network.trials import Trials
from prestruct_core.project import stages
from prestruct_core.project.project import Project, Settings
from prestruct_core.steps import Steps, finish
from prestruct_core.structure.structure import Structure


class _Prestructured(BaseEstimator):
    _kind: Kind

    def __init__(
        self,
        structure: str | Structure = "auto",
        *,
        activation: str | None = None,
        layers: int | None = None,
        units: int | None = None,
        members: int | None = None,
        optimiser: str | None = None,
        epochs: int | None = None,
        decay: float | None = None,
        penalty: float | None = None,
        weights: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.structure = structure
        self.activation = activation
        self.layers = layers
        self.units = units
        self.members = members
        self.optimiser = optimiser
        self.epochs = epochs
        self.decay = decay
        self.penalty = penalty
        self.weights = weights
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.multi_output = True
        return tags

    def _fit(self, x: Any, y: Any) -> pd.DataFrame:
        if not (isinstance(self.structure, Structure) or self.structure in ("auto", "dense", "paper")):
            raise UserError(
                f'structure must be "auto", "dense", "paper" or a Structure, not {self.structure!r}.'
            )
        options = NetworkOptions(
            **{field.name: getattr(self, field.name) for field in fields(NetworkOptions)}
        )
        options.check()
        if y is None:
            raise UserError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        inputs = self._inputs(x, fitting=True)
        outputs = self._outputs(y, inputs)
        check_consistent_length(inputs, outputs)
        table = pd.concat([inputs, outputs], axis=1)
        columns = describe_columns(table, list(outputs), self.weights)
        settings = Settings(
            seed=_seed(self.random_state), held_out=0, method="paper" if self.structure == "paper" else "auto"
        )
        project = Project("", table, self._with_roles(columns), settings, network=options)
        self.model_: Model = finish(self._train(project))
        self.structure_, self.blocks_ = self.model_.structure, self.model_.structure.blocks
        self.n_weights_ = self.model_.layout.n_weights
        return outputs

    def _with_roles(self, columns: tuple[Column, ...]) -> tuple[Column, ...]:
        named = set(self.structure.used_inputs) if isinstance(self.structure, Structure) else set()
        if not any(column.role == "input" for column in columns):
            named = {column.name for column in columns}
        return tuple(
            replace(column, kind=self._kind)
            if column.role == "output"
            else replace(column, role="input")
            if column.role == "ignored" and column.name in named
            else column
            for column in columns
        )

    def _train(self, project: Project) -> Steps[Model]:
        project = yield from stages.prepare(project)
        data, seed = (yield from stages.training_data(project)), project.settings.seed
        trials = Trials(data, seed)
        if self.structure in ("auto", "paper"):
            project = yield from stages.suggest(project)
        else:
            given = self.structure if isinstance(self.structure, Structure) else None
            structure = (
                stages.conformed(given, project)
                if given
                else Structure.dense(project.inputs, project.outputs)
            )
            style = (
                (yield from trials.best_style(structure)) if project.network.leaves_style_open else "smooth"
            )
            project = replace(project, suggestion=Suggestion((Move(structure, "Given."),), style=style))
        self.suggestion_ = project.suggestion
        return (yield from train(data, (yield from trials.with_penalty(stages.plan_of(project))), seed))

    def _inputs(self, x: Any, fitting: bool) -> pd.DataFrame:
        if isinstance(x, pd.DataFrame):
            if x.columns.has_duplicates:
                raise UserError(
                    f"x has two columns named “{x.columns[x.columns.duplicated()][0]}”. Rename one."
                )
            if not fitting and hasattr(self, "feature_names_in_") and set(x) == set(self.feature_names_in_):
                x = x[list(self.feature_names_in_)]
            validate_data(self, x, reset=fitting, skip_check_array=True)
            if 0 in x.shape or (fitting and len(x) == 1):
                raise UserError(f"x has {len(x)} sample(s) and {x.shape[1]} column(s), which is too little.")
            table = x.reset_index(drop=True)
        else:
            text = getattr(x, "dtype", np.dtype(float)).kind in "US" or _holds_text(x)
            checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if fitting else 1}
            values = validate_data(self, x, reset=fitting, dtype=object if text else "numeric", **checks)
            table = pd.DataFrame(values).infer_objects().add_prefix("x")
        if fitting:
            self._input_names = [str(name) for name in table]
        return table.set_axis(self._input_names, axis=1)

    def _outputs(self, y: Any, inputs: pd.DataFrame) -> pd.DataFrame:
        if not isinstance(y, pd.Series | pd.DataFrame):
            dtype = "numeric" if self._kind == "continuous" else None
            y = check_array(y, ensure_2d=False, dtype=dtype, input_name="y")
        self._flat = y.ndim == 1
        table = pd.DataFrame(y).reset_index(drop=True).infer_objects()
        names = [str(name) if isinstance(y, pd.DataFrame) else f"y{name}" for name in table]
        if self._flat:
            names = ["y" if getattr(y, "name", None) is None else str(y.name)]
        for i, name in enumerate(names):
            if name in inputs and inputs[name].equals(table.iloc[:, i]):
                raise UserError(f"“{name}” is both a column of x and an output. Drop it from x.")
            if name in inputs:  # pandas gives sin(x["a"]) the name "a"
                names[i] = "y" if self._flat and "y" not in inputs else f"{name} (output)"
        return table.set_axis(names, axis=1)

    def _predict(self, x: Any) -> list[np.ndarray]:
        check_is_fitted(self)
        return list(self.model_.predict(self._inputs(x, fitting=False)).values())


def _seed(state: Any) -> int:
    return int(state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31))


def _holds_text(x: Any) -> bool:
    listed = isinstance(x, list | tuple) or getattr(x, "dtype", None) == np.dtype(object)
    return listed and any(isinstance(cell, str) for cell in np.asarray(x, dtype=object).flat)


_PARAMETERS = """

    Parameters
    ----------
    structure : "auto", "dense", "paper" or a Structure, default "auto"
    activation : "tanh", "sigmoid", "relu" or "potts"
    layers : 1 or 2 hidden layers
    units : hidden units in each block
    members : networks that are trained from different starts and averaged
    optimiser : "lm", "lbfgs", "adam", "sgd", "dbd" or "edbd"
    epochs : passes or iterations, all of which are run
    decay : weight decay
    penalty : weight of a Potts network's mutual information
        Each of these defaults to None, which leaves the choice to Prestruct.
    weights : name of the column of x that holds the rows' weights
    random_state : int, RandomState or None

    Attributes
    ----------
    blocks_ : each output's blocks, by column name
    structure_ : the same as a Structure
    suggestion_ : the path of the search, and why each other input was dropped
    model_ : the network; `model_.layers()` gives its masks and weights
    n_weights_ : the weights that it keeps
    """


class PrestructuredRegressor(RegressorMixin, _Prestructured):
    """A network with only the connections that the data support, for one or several numbers.

    >>> x = np.random.default_rng(0).uniform(-1, 1, (200, 4))
    >>> PrestructuredRegressor(random_state=0).fit(x, x[:, 0] * x[:, 1] + x[:, 2] ** 2).blocks_
    {'y': [('x0', 'x1'), ('x2',)]}
    """

    __doc__ = __doc__.rstrip() + _PARAMETERS
    _kind = "continuous"

    def fit(self, X: Any, y: Any) -> Self:
        """X is a DataFrame (labels and gaps allowed) or an array; y is shaped (rows,) or (rows, outputs)."""
        if isinstance(y, pd.Series | pd.DataFrame):
            for name, cells in pd.DataFrame(y).items():
                if pd.to_numeric(cells, errors="coerce").isna().sum() > cells.isna().sum():
                    raise UserError(f"The output “{name}” holds labels. Use PrestructuredClassifier.")
        self._fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Shaped like the y that was fitted."""
        columns = self._predict(X)
        return columns[0] if self._flat else np.column_stack(columns)

    def sample(self, X: Any, random_state: Any = None) -> np.ndarray:
        """A Potts network's outputs when each block draws one unit for each row; `predict` is their mean."""
        check_is_fitted(self)
        columns = list(self.model_.sample(self._inputs(X, fitting=False), _seed(random_state)).values())
        return columns[0] if self._flat else np.column_stack(columns)


class PrestructuredClassifier(ClassifierMixin, _Prestructured):
    """A network with only the connections that the data support, for one or several classes.

    >>> x = np.random.default_rng(0).integers(2, size=(200, 4))
    >>> PrestructuredClassifier(random_state=0).fit(x, x[:, 0] ^ x[:, 3]).blocks_
    {'y': [('x0', 'x3')]}
    """

    __doc__ = __doc__.rstrip() + _PARAMETERS
    _kind = "nominal"

    def fit(self, X: Any, y: Any) -> Self:
        """X is a DataFrame (labels and gaps allowed) or an array; y is shaped (rows,) or (rows, outputs)."""
        outputs = self._fit(X, y)
        self._classes = [np.unique(cells[~gaps(cells)].to_numpy()) for _, cells in outputs.items()]
        self.classes_ = self._classes[0] if len(self._classes) == 1 else self._classes
        return self

    def _outputs(self, y: Any, inputs: pd.DataFrame) -> pd.DataFrame:
        table = super()._outputs(y, inputs)
        for _, cells in table.items():
            check_classification_targets(cells[~gaps(cells)].to_numpy())
        return table

    def predict_proba(self, X: Any) -> np.ndarray | list[np.ndarray]:
        """Shaped (rows, classes), in the order of `classes_`; a list of such for several outputs."""
        chances = self._chances(X)
        return chances[0] if len(chances) == 1 else chances

    def predict(self, X: Any) -> np.ndarray:
        columns = [
            classes[own.argmax(axis=1)] for own, classes in zip(self._chances(X), self._classes, strict=True)
        ]
        if len({column.dtype.kind for column in columns}) > 1:
            columns = [column.astype(object) for column in columns]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy; with several outputs, the share of the rows on which all are right."""
        if np.ndim(y) == 1 or np.shape(y)[1] == 1:
            return float(super().score(X, y, sample_weight))
        right = (self.predict(X) == np.asarray(y, dtype=object)).all(axis=1)
        return float(np.average(right, weights=sample_weight))

    def _chances(self, x: Any) -> list[np.ndarray]:
        return [
            pd.DataFrame(chances, columns=target.labels)
            .reindex(columns=[label_text(label) for label in classes.tolist()], fill_value=0.0)
            .to_numpy(copy=True)
            for chances, target, classes in zip(
                self._predict(x), self.model_.encoding.targets, self._classes, strict=True
            )
        ]
