// Installs the project as users do, and runs `init`, `check`, `test` and `demo --once` from there.
//   pack   from the tarball of `npm pack`
//   git    from the last commit, by a git URL
//   image  by following the Dockerfile's steps in folders, which needs no container engine
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function install(dir, what) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true, "type": "module" }');
  run(dir, 'npm', 'install', '--no-audit', '--no-fund', what);
  const imports = "import { startCustoms } from 'a2a-customs'; import { HANDOFF } from 'a2a-customs/handoff';";
  run(dir, process.execPath, '--input-type=module', '--eval', imports);
  return [join(dir, 'node_modules/.bin/customs')];
}

/** Each stage is a folder that stands for its file system's root. Gives the entry point in the last. */
function followDockerfile(dir) {
  const context = readFileSync(join(ROOT, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm);
  const stages = {};
  let [root, workdir, user, entry] = [];
  for (const line of readFileSync(join(ROOT, 'Dockerfile'), 'utf8').match(/^[A-Z]+ .+/gm)) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') root = stages[words[2] ?? 'last'] = mkdtempSync(join(dir, 'stage-'));
    if (instruction === 'WORKDIR') {
      workdir = join(root, words[0]);
      mkdirSync(workdir, { recursive: true });
    }
    if (instruction === 'USER') user = words[0];
    if (instruction === 'ENTRYPOINT') entry = JSON.parse(words.join(' '));
    // The other RUN makes a folder for a user that exists only in the image.
    if (instruction === 'RUN' && words[0] === 'npm') execSync(words.join(' '), { cwd: workdir, stdio: 'inherit' });
    if (instruction !== 'COPY') continue;
    const stage = words[0].startsWith('--from=') && stages[words.shift().slice('--from='.length)];
    const target = words.pop();
    for (const source of words) {
      if (!stage && !context.includes(source)) throw new Error(`.dockerignore leaves out ${source}`);
      const to = resolve(workdir, target, target.endsWith('/') ? basename(source) : '');
      cpSync(join(stage || ROOT, source), to, { recursive: true, verbatimSymlinks: true });
    }
  }
  if (!/^[1-9]/.test(user ?? '')) throw new Error('the image would run as root');
  return [process.execPath, join(root, entry[1])];
}

const WAYS = {
  pack: (dir) => install(dir, `./${run(dir, 'npm', 'pack', '--silent', ROOT).trim().split('\n').at(-1)}`),
  git: (dir) => install(dir, `git+${pathToFileURL(ROOT)}`),
  image: followDockerfile,
};

for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
  const dir = mkdtempSync(join(tmpdir(), 'customs-install-'));
  try {
    const command = WAYS[way](dir);
    const customs = (...args) => run(dir, ...command, ...args, '--config', 'set-up/customs.yaml');
    for (const name of ['init', 'check', 'test']) customs(name);
    if (!customs('demo', '--once').includes('LOOP_DETECTED')) throw new Error('the demo stopped no loop');
    console.log(`${way}: init, check, test and demo work on Node ${process.version}`);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
