import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { ScheduleDetail } from './detail.tsx';
import { ScheduleList } from './list.tsx';

export default function SchedulesPage(): ReactNode {
  const [, params] = useRoute('/schedules/:id');
  return params ? <ScheduleDetail key={params.id} id={params.id} /> : <ScheduleList />;
}
