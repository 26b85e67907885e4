// Runs a Python file in Pyodide: node in_pyodide.mjs FOLDER PACKAGES CHECKOUT
//
// FOLDER holds main.py, and takes its output. PACKAGES also keeps the bytecode, for the next run.

import { loadPyodide } from "pyodide";

const [folder, packages, checkout] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/folder", folder);
pyodide.mountNodeFS("/packages", packages);
pyodide.mountNodeFS("/checkout", checkout);
pyodide.runPython(`
import runpy, sys

sys.dont_write_bytecode, sys.pycache_prefix = False, "/packages/bytecode"
sys.path += ["/packages", "/checkout"]
runpy.run_path("/folder/main.py")
`);
