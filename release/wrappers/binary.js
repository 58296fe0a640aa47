// Finds the binary in the package that npm has chosen for this system.
"use strict";

/** @type {{ name: string, version: string, optionalDependencies: Record<string, string> }} */
const { name, version, optionalDependencies } = require(`${__dirname}/package.json`);

/** @returns {string} Its path. If there is none, the error says what to do. */
exports.findBinary = function () {
  const system = `${process.platform}-${process.arch}`;
  const needed = `@${name}/${system}`;
  if (!(needed in optionalDependencies)) throw new Error(`${name} has no binary for ${system}. Build it from source, with Rust.`);
  let found;
  try {
    found = require(`${needed}/package.json`).version;
  } catch {
    throw new Error(`The package ${needed} is missing. Install it together with ${name}, and without --omit=optional.`);
  }
  if (found !== version) throw new Error(`${name} ${version} needs the same version of ${needed}, but found ${found}.`);
  return require.resolve(`${needed}/${process.platform === "win32" ? "strict.exe" : "strict"}`);
};
