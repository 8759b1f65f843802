import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common.ts';
import { IconButton } from './button.tsx';
import styles from './dialog.module.css';
import { Form, type FormProps } from './form.tsx';
import { menuOpener } from './menu.tsx';

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose(): void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. On a phone it is a sheet at the bottom. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  const common = useCommon();
  const [opener] = useState(() => menuOpener(document.activeElement));
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={styles.veil}>
          <Radix.Content
            className={styles.dialog}
            data-wide={wide}
            {...(!description && { 'aria-describedby': undefined })}
            // A slip of the finger must not lose what was typed.
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (opener instanceof HTMLElement) opener.focus();
            }}
          >
            <Radix.Title>{title}</Radix.Title>
            {description && <Radix.Description className="quiet">{description}</Radix.Description>}
            {children}
            <IconButton icon={X} label={common.close} small className={styles.close} onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** It closes once `onSubmit` has succeeded. */
export function FormDialog(props: DialogProps & Omit<FormProps, 'onCancel' | 'wide'>): ReactNode {
  const { submit, danger, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <Form
        {...{ submit, danger }}
        onSubmit={(fields) => onSubmit(fields).then(dialog.onClose)}
        onCancel={dialog.onClose}
      >
        {children}
      </Form>
    </Dialog>
  );
}
