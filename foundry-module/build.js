/** Bundle the module into `dist`, with the licences of the libraries that the bundle holds. */
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.js"],
  outfile: "dist/roundkeeper.js",
  bundle: true,
  format: "esm",
  target: "es2023",
  keepNames: true,
  metafile: true,
});
for (const name of ["module.json", "lang", "styles"]) cpSync(name, `dist/${name}`, { recursive: true });
cpSync("../LICENSE", "dist/LICENSE.txt");

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join(`\n${"-".repeat(79)}\n\n`));
