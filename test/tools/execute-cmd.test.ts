import { beforeAll, describe, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth();
let ann: Member;
beforeAll(async () => {
  ann = await berth.addUser();
});
const alive = async (pattern) => Number((await ann.run(`pgrep -cf '${pattern}'`)).stdout);

describe('a command', () => {
  test('runs in bash on Debian 13, in the home, with sudo and UTF-8', async () => {
    const facts = await ann.sh(
      '. /etc/os-release; echo $VERSION_ID $0 $PWD ~ $(printf città | wc -m) $(whoami) $(sudo whoami)',
    );
    expect(facts).toBe('13 bash /root /root 5 agent root');
  });

  test('that fails is still an answer, in words and as data', async () => {
    const reply = await ann.client.tools.call('execute_cmd', {
      command: 'echo out; echo err >/dev/stderr; exit 3',
    });
    expect(reply.data).toMatchObject({
      exit_code: 3,
      stdout: 'out\n',
      stderr: 'err\n',
      timed_out: false,
      truncated: false,
    });
    expect(reply.text).toBe('out\n[stderr]\nerr\n[exit code 3]');
    expect((await ann.run('kill -9 $$')).exit_code).toBe(137);
  });

  test('takes a folder, variables and input as data', async () => {
    await ann.sh(`mkdir -p 'a $(b)'`);
    const odd = '$(touch pwned) `x` "q" \n€';
    for (const workdir of ['a $(b)', '~/a $(b)', '/root/x/../a $(b)']) {
      const { stdout } = await ann.run('pwd; printf %s "$ODD"; cat', {
        workdir,
        env: { ODD: odd },
        stdin: odd,
      });
      expect(stdout).toBe(`/root/a $(b)\n${odd}${odd}`);
    }
  });

  test('shares nothing with the next one, and holds no descriptor of the guest', async () => {
    await ann.sh('cd /tmp; export LEFT=1');
    expect(await ann.sh('echo "$PWD $LEFT"; env | grep -c BERTH; ls /proc/$$/fd; true')).toBe(
      '/root \n0\n0\n1\n2',
    );
  });

  test('may be a heredoc far larger than one argument', async () => {
    expect(await ann.sh(`wc -c <<'END'\n${'x'.repeat(500_000)}\nEND`)).toBe('500001');
  });

  test('returns when its shell does, and a child that prints lives on', async () => {
    expect(
      await ann.sh('(while :; do echo tick >&2; sleep 0.05; date +%N > beat; done) & echo $! > pid; echo ok'),
    ).toBe('ok');
    const beats = new Set();
    await expect.poll(async () => beats.add((await ann.run('cat beat')).stdout).size).toBeGreaterThan(3);
    await ann.sh('kill $(cat pid)');
  });

  test('meets no pager and no prompt', async () => {
    await ann.sh(
      'git init -q log && cd log && for i in $(seq 80); do git -c user.name=a -c user.email=a@b commit -q --allow-empty -m "m$i"; done',
    );
    expect(await ann.sh('git -C log --paginate log --format=%s')).toMatch(/^m80\n.*\nm1$/s);
    expect((await ann.run('read -r answer')).exit_code).toBe(1);
    expect(await ann.sh('echo next')).toBe('next');
  });

  test('keeps a character whole across pauses, and survives bytes that are not text', async () => {
    expect(
      await ann.sh(String.raw`printf '\xe2'; sleep .1; printf '\x82'; sleep .1; printf '\xac\xff\0.'`),
    ).toBe('€\ufffd\0.');
  });

  test('leaves no zombies', async () => {
    await ann.sh('for i in $(seq 200); do (sleep 0.01 &); done');
    await expect.poll(() => ann.sh('ps -eo stat,comm | grep -cE "^Z| sleep" || true')).toBe('0');
  });

  test('runs beside many others, each with its own output', async () => {
    // Each waits for all, so this ends only if they truly run at once.
    const command = (n) =>
      `mkdir -p /tmp/all/${n}; until set -- /tmp/all/*; (($# == 40)); do sleep .05; done; echo ${n}`;
    const numbers = Array.from({ length: 40 }, (_, n) => String(n));
    expect(await Promise.all(numbers.map((n) => ann.sh(command(n))))).toEqual(numbers);
  });

  test('cannot take the computer down with pkill', async () => {
    const container = await ann.containerId();
    await ann.run('sudo pkill -9 python; sudo pkill -9 sleep; sudo pkill -9 -f python3');
    expect(await ann.sh('echo fine')).toBe('fine');
    expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', container_id: container });
  });
});

describe('ending a command', () => {
  const family = (n) =>
    `sleep ${n} & setsid sleep ${n} & sudo sleep ${n} & sudo setsid -f env -i sleep ${n}; (nohup sleep ${n} &);` +
    `(trap '' TERM; sleep ${n}) & (ulimit -R 5000000; setsid -w sleep ${n}) & sleep ${n} | cat`;

  test('by timeout ends its whole tree and spares the others', async () => {
    await ann.sh('sleep 777 &');
    const result = await ann.run(`echo before; ${family(301)}`, { timeout: 2 });
    expect(result).toMatchObject({ timed_out: true, exit_code: null, stdout: 'before\n' });
    expect(await alive('sleep 301')).toBe(0);
    expect(await alive('^sleep 777')).toBe(1);
  });

  test('by dropping the request does the same', async () => {
    const request = new AbortController();
    const call = ann.client.tools.call('execute_cmd', { command: family(302) }, { signal: request.signal });
    await expect.poll(() => alive('^sleep 302')).toBe(8);
    request.abort();
    await expect(call).rejects.toThrow('abort');
    await expect.poll(() => alive('sleep 302')).toBe(0);
  });

  test('lets it clean up first', async () => {
    await ann.run(`trap 'echo cleaned > note; exit' TERM; sleep 60 & wait`, { timeout: 2 });
    expect(await ann.sh('cat note')).toBe('cleaned');
  });
});

describe('long output', () => {
  test('gives the head and the tail, and names a file with all of it', async () => {
    const { text, data } = await ann.client.tools.call('execute_cmd', { command: 'seq 200000' });
    expect(data.truncated).toBe(true);
    expect(data.stdout).toMatch(/^1\n2\n.*\n200000\n$/s);
    expect(text.length).toBeLessThan(51_000);
    expect(text).toContain(data.stdout_file);
    expect(await ann.sh(`seq 200000 | cmp - ${data.stdout_file} && echo same`)).toBe('same');
  });

  test('is whole up to the limit, and never cut inside a character', async () => {
    expect(await ann.run('printf %50000s')).toMatchObject({ truncated: false, stdout: ' '.repeat(50_000) });
    const { stdout, truncated } = await ann.run(`python3 -c 'print("€" * 30000, end="")'`);
    expect(truncated).toBe(true);
    expect(stdout).not.toContain('\ufffd');
  });

  test('fills neither the disk nor a folder', async () => {
    const { stdout_file } = await ann.run('head -c 100M /dev/zero');
    expect(await ann.sh(`stat -c %s ${stdout_file}`)).toBe(String(16 * 2 ** 20));
    for (let n = 0; n < 20; n++) await ann.run('seq 20000');
    expect(await ann.sh('ls /tmp/berth-output | wc -l')).toBe('16');
  });
});

test.each([
  [{}, 'invalid_input', 'command: required'],
  [{ cmd: 'ls' }, 'invalid_input', 'cmd: unknown key'],
  [{ command: 'a\0b' }, 'invalid_input', 'NUL'],
  [{ command: 'ls', timeout: 601 }, 'invalid_input', 'set background'],
  [{ command: 'ls', env: { 'A=B': 'c' } }, 'invalid_input', 'variable name'],
  [{ command: 'ls', env: { BIG: 'x'.repeat(200_000) } }, 'too_large', 'env'],
  [{ command: 'ls', workdir: 'nowhere' }, 'not_found', '/root/nowhere'],
  [{ command: 'ls', workdir: '/etc/passwd' }, 'invalid_input', 'Not a directory'],
])('refuses bad input (%#)', async (input, code, words) => {
  await expect(ann.client.tools.call('execute_cmd', input)).rejects.toMatchObject(refusal(code, words));
});

test('takes null for an argument that is left out', async () => {
  expect((await ann.run('echo ok', { workdir: null, timeout: null })).stdout).toBe('ok\n');
});

test('a command runs when its environment looks like that of an SSH login', async () => {
  const member = await berth.addUser();
  expect((await member.run('echo ran', { env: { SSH_CLIENT: '192.0.2.1 1 22' } })).stdout).toBe('ran\n');
});
