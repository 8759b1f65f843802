import '@fontsource-variable/inter/wght.css';
import './styles/tokens.css';
import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { setNonce } from 'get-nonce';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queries } from './api.ts';
import { App } from './app.tsx';
import { reloadWhenPartsFail } from './reload.ts';
import { STYLE_NONCE } from './styles/nonce.ts';
import './styles/theme.ts';

// For the styles with which a dialog stops the page behind it from scrolling.
setNonce(STYLE_NONCE);

reloadWhenPartsFail();

createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
