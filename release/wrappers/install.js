// Puts the binary in the place of the command's script, since Node takes far longer to start than most commands run.
"use strict";

const { linkSync, renameSync } = require("node:fs");
const path = require("node:path");
const { findBinary } = require("./binary.js");

// On Windows, and under other package managers, the command is a wrapper that always hands the file to Node.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const command = path.join(__dirname, "strict");
  try {
    linkSync(findBinary(), `${command}.new`);
    renameSync(`${command}.new`, command);
  } catch {
    // The script stays. It works without a link, and says what is missing when it runs.
  }
}
