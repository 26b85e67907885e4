// Byte-compiles a folder with Pyodide's own Python: node bytecode.mjs FOLDER library|wheel
//
// The library ships without sources or docstrings, and so needs no columns of its lines either.
// The wheel keeps them all, for tracebacks and help.

import { loadPyodide } from "pyodide";

const [folder, kind] = process.argv.slice(2);
const pyodide = await loadPyodide({ env: kind === "library" ? { PYTHONNODEBUGRANGES: "1" } : {} });
pyodide.mountNodeFS("/tree", folder);
pyodide.globals.set("library", kind === "library");
const compiled = pyodide.runPython(`
import compileall, py_compile, site, sysconfig

compileall.compile_dir(
    "/tree",
    ddir=sysconfig.get_path("stdlib") if library else site.getsitepackages()[0],
    legacy=library,
    optimize=2 if library else 0,
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    quiet=1,
)
`);
process.exit(compiled ? 0 : 1);
