import Sqlite from 'better-sqlite3';
import pino from 'pino';
import { expect, test } from 'vitest';
import { Audit } from '../../src/store/audit.ts';
import { FIRST_POLICY_TABLES } from '../../src/store/policy-schema.ts';

const person = (name) => ({ id: name, username: name });

function auditOf(most) {
  return new Audit(new Sqlite(':memory:').exec(FIRST_POLICY_TABLES), pino({ enabled: false }), 365, most);
}

test('a full log loses what was repeated most, and not the oldest', () => {
  const audit = auditOf(100);
  audit.record('security.key_created', { actor: person('mum') });
  audit.record('security.password_reset', { actor: person('kim') });
  for (let n = 0; n < 200; n++)
    audit.record('security.key_created', { actor: person('kim'), details: { n } });
  audit.prune();
  const left = audit.query({ limit: 1000 });
  expect(left).toHaveLength(90);
  expect(left[0].details).toEqual({ n: 199 });
  expect(left.slice(-2)).toMatchObject([{ event: 'security.password_reset' }, { actor: 'mum' }]);
});

test('a flood of one refusal hides no other', () => {
  const audit = auditOf(1000);
  for (let n = 0; n < 200; n++) audit.recordRefusal('security.access_denied', `key ${n}`);
  audit.recordRefusal('security.sign_in_failed', 'home');
  expect(audit.query({ event: 'security.sign_in', limit: 10 })).toHaveLength(1);
  expect(audit.query({ event: 'security.access_denied', limit: 1000 })).toHaveLength(60);
});

test('a long text in the details is cut', () => {
  const audit = auditOf(1000);
  const most = 'x'.repeat(500);
  audit.record('security.key_created', { details: { most, more: [most.repeat(100)] } });
  expect(audit.query({ limit: 1 })[0].details).toEqual({ most, more: [most] });
});
