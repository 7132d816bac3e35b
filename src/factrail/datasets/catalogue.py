"""Public data sets by name, downloaded from their publishers once and kept in the cache."""

import difflib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factrail import bundled
from factrail.errors import InputError, StorageError
from factrail.locations import cache_folder


@dataclass(frozen=True)
class DataSet:
    """One file of a publisher's."""

    name: str
    description: str
    url: str
    licence: str
    cite: str
    terms: str | None = None
    sha256: str | None = None

    @property
    def path(self) -> Path:
        """Where the file is kept. One that is put there by hand is used too."""
        return cache_folder() / "data" / self.url.rpartition("/")[2]

    @property
    def credit(self) -> str:
        """The licence and the paper to cite, in two lines."""
        return f"Licence: {self.licence}{f'. Terms: {self.terms}' if self.terms else ''}\nCite: {self.cite}"


def data_sets() -> dict[str, DataSet]:
    """Every data set that can be downloaded, by name."""
    catalogue = bundled.read_toml(__package__, "catalogue.toml")
    return {
        entry["name"]: DataSet(
            name=entry["name"],
            description=entry["description"],
            url=f"{publisher['folder']}/{entry['file']}",
            licence=publisher["licence"],
            cite=publisher["cite"],
            terms=publisher.get("terms"),
            sha256=entry.get("sha256"),
        )
        for publisher in catalogue["publisher"]
        for entry in publisher["data_set"]
    }


def find_data_set(name: str) -> DataSet:
    """The data set called `name`, in any case."""
    data_set = data_sets().get(name.lower())
    if data_set is None:
        raise InputError(f"No data set is called {name!r}.{_suggestion(name)} `factrail data list` shows them all.")
    return data_set


def resolve_data(name_or_path: str | Path) -> Path:
    """The file of that name if there is one, else the data set of that name, which is downloaded on first use."""
    path, name = Path(name_or_path), str(name_or_path)
    data_set = None if path.is_file() else data_sets().get(name.lower())
    if data_set is None:
        if not path.exists():
            raise InputError(f"{path} does not exist.{_suggestion(name)}")
        return path
    if not data_set.path.is_file():
        print(f"Downloading {data_set.name}.\n{data_set.credit}", file=sys.stderr)
    return fetch(data_set)


def fetch(data_set: DataSet) -> Path:
    """The data set's file in the cache. It is downloaded if it is absent or damaged."""
    import pooch

    def refuse_page(response: Any, **_: Any) -> None:
        if response.status_code == 200 and "text/html" in response.headers.get("Content-Type", ""):
            raise ValueError("a web page arrived instead, perhaps a network's sign-in page")

    path = data_set.path
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), hooks={"response": refuse_page})
    try:
        pooch.retrieve(data_set.url, data_set.sha256, path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise StorageError(
            f"{data_set.name} could not be downloaded ({cause}). Get {data_set.url} and save it as {path}"
        ) from error
    return path


def _suggestion(name: str) -> str:
    names = list(data_sets())
    close = [known for known in names if known.startswith(name.lower())]
    close = close or difflib.get_close_matches(name, names, 1, 0.75)
    return f" Did you mean the data set {' or '.join(close)}?" if close else ""
