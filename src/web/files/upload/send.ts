import { ApiError } from '../../../client/index.ts';
import { contentUrl } from '../links.ts';

interface Sending {
  replace: boolean;
  signal: AbortSignal;
  onProgress(bytes: number): void;
}

/** As the client's `files.upload`, but by XMLHttpRequest, since fetch tells nothing of an upload's progress. */
export function send(path: string, file: File, { replace, signal, onProgress }: Sending): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    request.open('PUT', contentUrl(path));
    request.responseType = 'json';
    request.setRequestHeader('content-type', 'application/octet-stream');
    if (!replace) request.setRequestHeader('if-none-match', '*');
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      signal.removeEventListener('abort', abort);
      if (request.status === 200) return resolve();
      const lost = { code: 'unreachable', message: 'The connection broke, or the file could not be read.' };
      reject(new ApiError(request.response?.error ?? lost, request.status || undefined));
    };
    signal.addEventListener('abort', abort);
    request.send(file);
  });
}
