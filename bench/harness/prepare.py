"""Finds the stock JDK and builds, once, what a workload needs in order to run."""

import glob
import hashlib
import os
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .suite import JDK_RELEASES, SetupError, Suite, Workload

DEBIAN_JARS = Path("/usr/share/java")
DEBIAN_MAVEN_REPOSITORY = "/usr/share/maven-repo"
DEBIAN_JNI_LIBRARIES = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/jni"


@dataclass(frozen=True)
class Jdk:
    home: Path
    release: int
    version: str

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)


@dataclass(frozen=True)
class Job:
    """A workload that is ready to run."""

    workload: Workload
    jdk: Jdk
    args: list[str]  # everything after the VM command; only {scratch} is still to be filled in
    inputs: dict[Path, Path]  # place in the scratch folder -> file to copy there
    key: str  # changes whenever anything the result depends on changes


def find_jdk(chosen: str | None = None) -> Jdk:
    """The chosen JDK, or the one in JAVA_HOME, or the one that `java` on PATH belongs to."""
    if named := chosen or os.environ.get("JAVA_HOME"):
        home = Path(named).resolve()
    elif java := shutil.which("java"):
        home = Path(java).resolve().parent.parent
    else:
        raise SetupError("no stock JDK: set JAVA_HOME or put java on PATH")
    if (real := home / "stock-jdk").is_symlink():
        raise SetupError(f"{home} runs Tally, not the stock java; use {real.readlink()}")
    if not (home / "bin" / "javac").exists() or not (home / "release").exists():
        raise SetupError(f"{home} is not a JDK")
    lines = (home / "release").read_text().splitlines()
    release = {key: value.strip('"') for key, _, value in (line.partition("=") for line in lines)}
    number, known = release.get("JAVA_VERSION", "").split(".")[0], list(map(str, JDK_RELEASES))
    if number not in known:
        raise SetupError(f"{home} is not JDK {' or '.join(known)}; set JAVA_HOME")
    return Jdk(home, int(number), release.get("JAVA_RUNTIME_VERSION", release["JAVA_VERSION"]))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def files_under(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(p for p in path.rglob("*") if p.is_file())


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A cache folder, filled on first use. It appears complete or not at all."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = root / "tally-workloads" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            draft = Path(staging, "draft")
            draft.mkdir()
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # otherwise a concurrent run got there first
                    raise
    return folder


def prepare(suite: Suite, workload: Workload, jdk: Jdk) -> Job:
    if jdk.release not in workload.jdks:
        raise SetupError(f"it needs JDK {' or '.join(map(str, workload.jdks))}; set JAVA_HOME")
    jars = [jar for pattern in workload.classpath for jar in _find_jars(pattern, workload)]
    classpath = [str(jar) for jar in jars]
    places = {"{jdk}": str(jdk.home), "{jni_libraries}": DEBIAN_JNI_LIBRARIES}
    if workload.driver:
        built = _build_driver(suite.root / "src", workload.driver, jars, jdk)
        if workload.jar:
            places["{jar}"] = str(built / "driver.jar")
        else:
            classpath.insert(0, str(built / "classes"))
    if workload.group == "steady":
        repeater = _build_driver(suite.root / "src", "steady/Steady.java", [], jdk)
        classpath.insert(0, str(repeater / "classes"))
    if workload.jdk_sources:
        sources = _extract_sources(workload.jdk_sources, jdk)
        places["{sources}"] = str(sources)
        places["{source_list}"] = str(_list_sources(sources))
    if any("{maven_repository}" in arg for arg in workload.args):
        places["{maven_repository}"] = str(_link_maven_repository())

    inputs = _find_inputs(suite.root / "inputs", workload)
    args = ["-cp", os.pathsep.join(classpath)] if classpath else []
    if workload.module:
        built = _build_module(suite.root / "inputs" / workload.module, classpath, jdk)
        inputs |= {file.relative_to(built): file for file in files_under(built)}
        args = ["--module-path", os.pathsep.join(["modules", *classpath])]
    for arg in workload.args:
        for placeholder, value in places.items():
            arg = arg.replace(placeholder, value)
        args.append(arg)

    contents = [(str(place), file.read_bytes()) for place, file in inputs.items()]
    key = digest(workload, jdk, args, contents, [_stamp(jar) for jar in jars])
    return Job(workload, jdk, args, inputs, key)


def _stamp(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns


def _find_jars(pattern: str, workload: Workload) -> list[Path]:
    jars = [Path(p) for p in sorted(glob.glob(str(DEBIAN_JARS / pattern))) if os.path.exists(p)]
    if not jars:
        raise SetupError(f"{pattern} not found; install {' '.join(workload.packages)}")
    return jars


def _find_inputs(root: Path, workload: Workload) -> dict[Path, Path]:
    inputs: dict[Path, Path] = {}
    for name in workload.inputs:
        if not (files := files_under(root / name)):
            raise SetupError(f"input {name} not found")
        inputs |= {file.relative_to(root): file for file in files}
    return inputs


def _build_driver(src: Path, driver: str, jars: list[Path], jdk: Jdk) -> Path:
    main = src / driver
    common = src / "common"

    def fill(folder: Path) -> None:
        classes = str(folder / "classes")
        classpath = os.pathsep.join([classes, *map(str, jars)])
        _run_tool([jdk.tool("javac"), "-encoding", "UTF-8", "-proc:none", "-d", classes,
                   "-cp", classpath, "-sourcepath", str(common), str(main)])  # fmt: skip
        _run_tool([jdk.tool("jar"), "--create", "--file", str(folder / "driver.jar"),
                   "--main-class", main.stem, "-C", classes, "."])  # fmt: skip

    texts = [file.read_bytes() for file in [main, *files_under(common)]]
    return cached(f"driver-{main.stem}-{digest(jdk, texts, [_stamp(j) for j in jars])}", fill)


def _build_module(sources: Path, module_path: list[str], jdk: Jdk) -> Path:
    files = files_under(sources)

    def fill(folder: Path) -> None:
        _run_tool([jdk.tool("javac"), "-proc:none", "-d", str(folder / "modules" / sources.name),
                   "--module-path", os.pathsep.join(module_path), *map(str, files)])  # fmt: skip

    texts = [file.read_bytes() for file in files]
    return cached(f"module-{sources.name}-{digest(jdk, texts, module_path)}", fill)


def _link_maven_repository() -> Path:
    """Maven writes to its local repository even when offline, so it gets links to Debian's."""

    def fill(folder: Path) -> None:
        _run_tool(["cp", "-rs", f"{DEBIAN_MAVEN_REPOSITORY}/.", str(folder)])

    return cached(f"maven-{digest(sorted(Path(DEBIAN_MAVEN_REPOSITORY).rglob('*.pom')))}", fill)


def _run_tool(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SetupError(f"{Path(command[0]).name} failed\n{done.stdout}{done.stderr}")


def _extract_sources(prefixes: list[str], jdk: Jdk) -> Path:
    archive = jdk.home / "lib" / "src.zip"
    if not archive.exists():
        raise SetupError(f"{archive} not found; install the JDK's sources")

    def fill(folder: Path) -> None:
        with zipfile.ZipFile(archive) as zipped:
            names = [n for n in zipped.namelist() if n.startswith(tuple(prefixes))]
            names = [n for n in names if not n.endswith("module-info.java")]
            if not names:
                raise SetupError(f"{archive} has nothing under {', '.join(prefixes)}")
            zipped.extractall(folder, names)

    return cached(f"sources-{digest(prefixes, _stamp(archive))}", fill)


def _list_sources(sources: Path) -> Path:
    """An argument file that names every Java source under the folder, in a fixed order."""

    def fill(folder: Path) -> None:
        lines = [f'"{file}"\n' for file in files_under(sources) if file.suffix == ".java"]
        (folder / "files").write_text("".join(lines), encoding="utf-8")

    return cached(f"list-{digest(sources)}", fill) / "files"
