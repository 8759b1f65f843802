import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { ProjectList } from './list.tsx';
import { ProjectPage } from './project.tsx';

export default function ProjectsPage(): ReactNode {
  const [, params] = useRoute('/projects/:owner/:slug/:part?');
  return params ? <ProjectPage key={`${params.owner}/${params.slug}`} {...params} /> : <ProjectList />;
}
