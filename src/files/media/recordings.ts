export interface Recording {
  /** A guess, since most containers can hold either. The probe decides. */
  kind: 'audio' | 'video';
  mimeType: string;
}

/** By the first bytes, in hexadecimal. */
const SIGNATURES: [RegExp, mimeType: string][] = [
  [/^52494646.{8}57415645/, 'audio/wav'],
  [/^fff[0189]/, 'audio/aac'],
  [/^(494433|ff[ef][23ab])/, 'audio/mpeg'],
  [/^4f676753/, 'audio/ogg'],
  [/^664c6143/, 'audio/flac'],
  [/^.{8}667479704d34(41|42)/, 'audio/mp4'],
  [/^.{8}6674797071742020/, 'video/quicktime'],
  [/^.{8}66747970/, 'video/mp4'],
  [/^1a45dfa3(..)*?7765626d/, 'video/webm'],
  [/^1a45dfa3/, 'video/x-matroska'],
  [/^52494646.{8}41564920/, 'video/x-msvideo'],
  [/^000001b[a3]/, 'video/mpeg'],
];

/** The formats that go to a model as they are. */
export const SENT_AS_THEY_ARE = {
  audio: ['audio/wav', 'audio/mpeg'],
  video: ['video/mp4', 'video/quicktime', 'video/webm', 'video/mpeg'],
};

/** Undefined unless a binary file looks like sound or film. */
export function recordingOf(start: Buffer, typeByName: string): Recording | undefined {
  const hex = start.toString('hex', 0, 64);
  const known = SIGNATURES.find(([signature]) => signature.test(hex))?.[1];
  const kind = (['audio', 'video'] as const).find((each) => (known ?? typeByName).startsWith(`${each}/`));
  // A name alone proves no format, so such a file is never sent as it is.
  return kind && { kind, mimeType: known ?? 'application/octet-stream' };
}
