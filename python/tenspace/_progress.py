"""A solver's progress bar, in a terminal or a notebook."""

from importlib import import_module


class Bar:
    def __init__(self, solver: str, max_iterations: int) -> None:
        self._bar = import_module("tqdm").tqdm(
            desc=solver, total=max_iterations, mininterval=0, miniters=0
        )

    def show(self, iteration: int, residual: float) -> None:
        self._bar.set_postfix_str(f"residual {residual:.2g}", refresh=False)
        self._bar.update(iteration - self._bar.n)

    def close(self) -> None:
        self._bar.close()
