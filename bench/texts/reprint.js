/* global require */
"use strict";

const fs = require("node:fs");

console.log(JSON.stringify(JSON.parse(fs.readFileSync(process.argv[2], "utf8"))));
