//! Generates the test project: files of ten small methods with three tests each, and its twin in Lua.

mod methods;
mod value;

use std::fs;
use std::io;
use std::path::Path;

use methods::Method;

pub const METHODS_PER_FILE: usize = 10;
pub const TESTS_PER_METHOD: usize = 3;
/// The twin's name inside the project's folder.
pub const LUA_TWIN: &str = "twin.lua";

const LUA_PRELUDE: &str = "local units, checks = {}, {}
local function same(left, right)
  for position = 1, #left do
    if left[position] ~= right[position] then return false end
  end
  return #left == #right
end
";

/// The same number of files always gives the same project.
#[derive(Clone, Copy)]
pub struct TestProject {
    pub files: usize,
}

impl TestProject {
    pub const SMALL: TestProject = TestProject { files: 100 };
    pub const LARGE: TestProject = TestProject { files: 1000 };

    pub fn test_count(self) -> usize {
        self.files * METHODS_PER_FILE * TESTS_PER_METHOD
    }

    /// The name and text of each `.strict` file.
    pub fn sources(self) -> impl Iterator<Item = (String, String)> {
        (0..self.files).map(move |file| {
            (format!("Unit{file}.strict"), methods::of_file(file, self.files).iter().map(Method::strict).collect())
        })
    }

    /// One file, because that is Lua's fastest form. Each unit is a function of its own, which keeps it under
    /// LuaJIT's limit on constants, and the checks run last, when every unit is defined.
    pub fn lua_twin(self) -> String {
        let mut twin = LUA_PRELUDE.to_owned();
        for file in 0..self.files {
            let methods = methods::of_file(file, self.files);
            twin += &format!("do\nlocal unit = {{}}\nunits[{file}] = unit\n");
            twin.extend(methods.iter().map(Method::lua_function));
            twin += "checks[#checks + 1] = function()\n";
            twin.extend(methods.iter().map(Method::lua_asserts));
            twin += "end\nend\n";
        }
        twin + "for _, check in ipairs(checks) do check() end\n"
    }

    /// Writes the twin in Python, with a pytest function for each method and the settings for mutmut.
    pub fn write_python_twin(self, folder: &Path) -> io::Result<()> {
        let (units, tests) = (folder.join("units"), folder.join("tests"));
        [&units, &tests].into_iter().try_for_each(fs::create_dir_all)?;
        for file in 0..self.files {
            let methods = methods::of_file(file, self.files);
            let functions: String = methods.iter().map(Method::python_function).collect();
            let import = format!("import units.unit{0} as unit{0}\n", (file + 1) % self.files);
            fs::write(units.join(format!("unit{file}.py")), import + &functions)?;
            let checks: String = methods.iter().map(Method::python_test).collect();
            fs::write(tests.join(format!("test_{file}.py")), format!("import units.unit{file} as unit\n{checks}"))?;
        }
        fs::write(units.join("__init__.py"), "")?;
        fs::write(folder.join("setup.cfg"), "[mutmut]\nsource_paths=units\n")
    }

    /// Writes the sources and the twin, creating the folder if need be.
    pub fn write(self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        for (name, text) in self.sources() {
            fs::write(folder.join(name), text)?;
        }
        fs::write(folder.join(LUA_TWIN), self.lua_twin())
    }
}
