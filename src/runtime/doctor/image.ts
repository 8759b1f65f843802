import type { Images } from '../image/images.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';

export async function checkImage(images: Images): Promise<Verdict> {
  if (await images.exists()) return ok(`${images.tag} is built.`);
  const previous = await images.previous();
  const detail = `${images.tag} is ${images.building ? 'being built' : 'missing'}.`;
  const fix = images.building ? 'wait for the build.' : 'run `berth image build`.';
  return previous ? warning(`${detail} Computers stay on ${previous}.`, fix) : failure(detail, fix);
}
