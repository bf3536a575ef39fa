// validate.js VALIDATOR GLB...: the errors and the warnings of Khronos's validator.
const fs = require("fs");
const path = require("path");
const [validator, ...files] = process.argv.slice(2);

(async () => {
  const faults = [];
  for (const file of files) {
    const externalResourceFunction = async (uri) => fs.readFileSync(path.join(path.dirname(file), uri));
    const report = await require(validator).validateBytes(fs.readFileSync(file), { externalResourceFunction });
    faults.push(...report.issues.messages.filter((it) => it.severity < 2).slice(0, 3).map((it) => `${file} ${it.pointer}: ${it.message}`));
  }
  console.log("RESULT " + JSON.stringify({ checked: files.length, faults }));
})();
