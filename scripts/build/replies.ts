import ts from 'typescript';
import type { Replies, Reply } from '../../src/http/openapi/replies.ts';
import { Schemas } from './schemas.ts';

/**
 * The JSON Schema of each route's and tool's reply, read off its handler's type.
 * A route is any object literal under src/http that has a `method`, a `path` and a `handle`.
 */
export function readReplies(program: ts.Program): Replies {
  const checker = program.getTypeChecker();
  const schemas = new Schemas(checker);
  const routes: Record<string, Reply> = {};
  const under = (path: string): ts.SourceFile[] =>
    program
      .getSourceFiles()
      .filter(({ fileName }) => fileName.startsWith(`${program.getCompilerOptions().rootDir}/${path}`));

  /** What a function returns, if it ever does: one that writes its own reply returns nothing. */
  function returned(handler: ts.Type): Reply {
    const result = handler.getCallSignatures()[0]?.getReturnType();
    const awaited = result && checker.getAwaitedType(result);
    const type = awaited && checker.getNonNullableType(awaited);
    return !type || type.flags & (ts.TypeFlags.Never | ts.TypeFlags.Void) ? {} : { json: schemas.of(type) };
  }

  function streamed(handler: ts.Node): Reply {
    const stream = find(handler, ts.isNewExpression).find(
      (node) => node.expression.getText() === 'EventStream',
    );
    const event = stream?.typeArguments?.[0];
    return event ? { event: schemas.of(checker.getTypeFromTypeNode(event)) } : {};
  }

  // That dialect has a document of its own, and its types would only take up names.
  const files = under('http/').filter(({ fileName }) => !fileName.includes('/http/open-terminal/'));
  for (const literal of files.flatMap((file) => find(file, ts.isObjectLiteralExpression))) {
    const [method, path, handle] = ['method', 'path', 'handle'].map((name) =>
      literal.properties.find((property) => property.name?.getText() === name),
    );
    if (!method || !path || !handle) continue;
    for (const verb of valuesOf(method, checker)) {
      for (const address of valuesOf(path, checker)) {
        routes[`${verb} ${address}`] = {
          ...returned(checker.getTypeAtLocation(handle)),
          ...streamed(handle),
        };
      }
    }
  }

  const list = under('tools/list.ts')
    .flatMap((file) => find(file, ts.isVariableDeclaration))
    .filter((declaration) => declaration.name.getText() === 'TOOLS');
  for (const element of list.flatMap((node) => find(node, ts.isArrayLiteralExpression)[0]?.elements ?? [])) {
    const tool = checker.getTypeAtLocation(element);
    const [name, run] = ['name', 'run'].map((key) => tool.getProperty(key));
    const named = name && checker.getTypeOfSymbol(name);
    if (!named?.isStringLiteral() || !run) throw new Error(`${element.getText()} is no tool.`);
    routes[`POST /v1/tools/${named.value}`] = returned(checker.getTypeOfSymbol(run));
  }
  return { routes, schemas: schemas.named };
}

/** The strings that a method or a path can be. Some routes are made by a function that takes theirs. */
function valuesOf(node: ts.Node, checker: ts.TypeChecker): string[] {
  if (ts.isPropertyAssignment(node)) return valuesOf(node.initializer, checker);
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isTemplateExpression(node)) {
    return node.templateSpans.reduce(
      (heads, { expression, literal }) =>
        heads.flatMap((head) => valuesOf(expression, checker).map((value) => head + value + literal.text)),
      [node.head.text],
    );
  }
  const type = checker.getTypeAtLocation(node);
  const members = type.isUnion() ? type.types : [type];
  if (members.every((member) => member.isStringLiteral())) return members.map(({ value }) => value);

  const symbol = ts.isShorthandPropertyAssignment(node)
    ? checker.getShorthandAssignmentValueSymbol(node)
    : checker.getSymbolAtLocation(node);
  const parameter = symbol?.valueDeclaration;
  if (!parameter || !ts.isParameter(parameter)) return [];
  const maker = parameter.parent;
  const name = ts.getNameOfDeclaration(maker)?.getText();
  return find(node.getSourceFile(), ts.isCallExpression)
    .filter((call) => call.expression.getText() === name)
    .flatMap((call) => call.arguments[maker.parameters.indexOf(parameter)] ?? [])
    .flatMap((argument) => valuesOf(argument, checker));
}

function find<Found extends ts.Node>(root: ts.Node, is: (node: ts.Node) => node is Found): Found[] {
  const found: Found[] = [];
  const visit = (node: ts.Node): void => {
    if (is(node)) found.push(node);
    node.forEachChild(visit);
  };
  visit(root);
  return found;
}
