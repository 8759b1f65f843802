export type RefusalCode =
  | 'ENOENT'
  | 'ENOTDIR'
  | 'EISDIR'
  | 'EEXIST'
  | 'ENOTEMPTY'
  | 'notText'
  | 'longNote'
  | 'badNoteName'
  | 'memoryFull';

/** Why a store will not do something. The file layer words it, since only that knows the user's path. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode) {
    super(code);
    this.code = code;
  }
}
