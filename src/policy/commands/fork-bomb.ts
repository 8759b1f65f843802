import { forEachChild, type Function as ShellFunction, type SyntaxNode } from 'unbash';

const BRANCHES = ['If', 'Case', 'AndOr', 'For', 'While', 'ArithmeticFor'];

/** A function that pipes itself into itself, or starts copies of itself with nothing that could stop it. */
export function isForkBomb({ name, body }: ShellFunction): boolean {
  const isSelf = (node: SyntaxNode): boolean => node.type === 'Command' && node.name?.value === name.value;
  const seen = { doubles: false, forks: false, branches: false };

  function visit(node: SyntaxNode, apart: boolean): void {
    if (node.type === 'Function') return;
    seen.branches ||= BRANCHES.includes(node.type);
    seen.forks ||= apart && isSelf(node);
    seen.doubles ||= node.type === 'Pipeline' && node.commands.filter(isSelf).length > 1;
    const forks = node.type === 'Pipeline' || (node.type === 'Statement' && node.background === true);
    forEachChild(node, (child) => visit(child, apart || forks));
  }
  visit(body, false);
  return seen.doubles || (seen.forks && !seen.branches);
}
