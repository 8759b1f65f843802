import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { SkillDetail } from './detail.tsx';
import { SkillList } from './list.tsx';

export default function SkillsPage(): ReactNode {
  return (
    <Switch>
      <Route path="/skills/:scope/:id">{({ scope, id }) => <SkillDetail key={`${scope}/${id}`} />}</Route>
      <Route component={SkillList} />
    </Switch>
  );
}
