import { useQuery } from '@tanstack/react-query';
import { Bot } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Draft } from '../../chat/compose.ts';
import { berth, useAction } from '../api.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Empty } from '../ui/page.tsx';
import styles from './chat.module.css';
import { Choice, GroupChoice } from './choices.tsx';
import { Composer } from './composer.tsx';
import { Header } from './header.tsx';
import { optionsOf, useChatModels } from './models.ts';
import { useChatWords } from './words.ts';

export function NewChat(): ReactNode {
  const words = useChatWords();
  const { user, canWrite } = useSession();
  return (
    <div className={styles.pane}>
      <Header />
      <div className={styles.start}>
        {/* The last idea makes a file. */}
        <Beginning ideas={canWrite ? words.ideas : words.ideas.slice(0, -1)}>
          <div className={styles.greeting}>
            <h2>{words.greeting(user.username)}</h2>
            <p className="quiet">{words.greetingLead}</p>
          </div>
        </Beginning>
      </div>
    </div>
  );
}

/** The box in which a conversation begins, or else how to get a model. */
export function Beginning(props: { project?: string; ideas?: string[]; children?: ReactNode }): ReactNode {
  const { project, ideas = [], children } = props;
  const words = useChatWords();
  const [, navigate] = useLocation();
  const models = useChatModels();
  const agents =
    useQuery({ queryKey: ['agents', { project }], queryFn: () => berth.chat.agents({ project }) }).data
      ?.agents ?? [];
  const [chosen, choose] = useState<{ agent?: string; model?: string }>({});

  async function begin(draft: Draft): Promise<void> {
    const { id } = await berth.conversations.create({ ...chosen, project });
    await berth.conversations.send(id, draft).catch(async (error: unknown) => {
      await berth.conversations.delete(id).catch(() => undefined);
      throw error;
    });
    navigate(`/chat/${id}`);
  }
  const suggest = useAction((text: string) => begin({ text }));

  return (
    <Loaded query={models}>
      {(names) =>
        names.length === 0 ? (
          <NoModel />
        ) : (
          <>
            {children}
            <Composer place={project ?? 'new'} project={project} onSend={begin}>
              <Choice
                label={words.agent}
                options={Object.fromEntries(agents.map(({ id, name }) => [id, name]))}
                value={chosen.agent}
                onChange={(agent) => choose({ ...chosen, agent })}
              />
              <Choice
                label={words.model}
                options={optionsOf(names)}
                value={chosen.model}
                onChange={(model) => choose({ ...chosen, model })}
              />
              <GroupChoice />
            </Composer>
            <div className={styles.ideas}>
              {ideas.map((idea) => (
                <Button
                  key={idea}
                  small
                  busy={suggest.isPending && suggest.variables === idea}
                  onClick={() => suggest.mutate(idea)}
                >
                  {idea}
                </Button>
              ))}
            </div>
          </>
        )
      }
    </Loaded>
  );
}

function NoModel(): ReactNode {
  const words = useChatWords();
  const { isAdmin } = useSession();
  const add = (
    <Button asChild tone="primary">
      <Link href="/admin/models">{words.addModel}</Link>
    </Button>
  );
  return (
    <Empty
      icon={Bot}
      title={words.noModel}
      description={isAdmin ? words.noModelAdmin : words.noModelMember}
      actions={isAdmin && add}
    />
  );
}
