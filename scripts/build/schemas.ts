import ts from 'typescript';
import type { Schema } from '../../src/http/openapi/replies.ts';

const { TypeFlags } = ts;

/** JSON Schemas of what JSON.stringify makes of a type. Objects stay open, since replies gain fields. */
export class Schemas {
  /** The object types that have a name, to which the schemas refer. */
  readonly named: Record<string, Schema> = {};
  readonly #seen = new Set<ts.Type>();
  readonly #checker: ts.TypeChecker;

  constructor(checker: ts.TypeChecker) {
    this.#checker = checker;
  }

  of(type: ts.Type): Schema {
    const checker = this.#checker;
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown | TypeFlags.TypeParameter)) return {};
    if (type.flags & TypeFlags.Never) return { not: {} };
    if (type.flags & TypeFlags.Null) return { type: 'null' };
    if (type.flags & TypeFlags.NonPrimitive) return { type: 'object' };
    if (type.isStringLiteral()) return { type: 'string', const: type.value };
    if (type.isNumberLiteral()) return { type: 'number', const: type.value };
    if (type.flags & TypeFlags.BooleanLiteral) {
      return { type: 'boolean', const: checker.typeToString(type) === 'true' };
    }
    if (type.isUnion()) return this.#union(type.types);
    if (checker.isTypeAssignableTo(type, checker.getStringType())) return { type: 'string' };
    if (checker.isTypeAssignableTo(type, checker.getNumberType())) return { type: 'number' };
    if (checker.isArrayLikeType(type)) {
      const item = type.getNumberIndexType();
      return { type: 'array', items: item ? this.of(item) : {} };
    }
    const toJson = type.getProperty('toJSON');
    const serialised = toJson && checker.getTypeOfSymbol(toJson).getCallSignatures()[0]?.getReturnType();
    if (serialised) return this.of(serialised);
    const name = nameOf(type);
    return name ? this.#reference(type, name) : this.#object(type);
  }

  #union(types: ts.Type[]): Schema {
    const members = types.filter((type) => !isAbsent(type)).map((type) => this.of(type));
    const options = members.filter((member) => member.const === undefined);
    for (const type of ['boolean', 'number', 'string'] as const) {
      const literals = members.filter((member) => member.type === type && member.const !== undefined);
      if (literals.length === 1) options.unshift(...literals);
      else if (literals.length > 1 && type === 'boolean') options.unshift({ type });
      else if (literals.length > 1)
        options.unshift({ type, enum: literals.flatMap((one) => one.const ?? []) });
    }
    const distinct = [...new Map(options.map((option) => [JSON.stringify(option), option])).values()];
    distinct.sort((a, b) => Number(a.type === 'null') - Number(b.type === 'null'));
    return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
  }

  #reference(type: ts.Type, name: string): Schema {
    if (!this.#seen.has(type)) {
      // Generated clients name their classes after these, so a name must not depend on which came first.
      if (name in this.named)
        throw new Error(`Two types in the API's replies are named ${name}. Rename one.`);
      // Taken before its fields are read, since they may refer to it.
      this.#seen.add(type);
      this.named[name] = {};
      this.named[name] = this.#object(type);
    }
    return { $ref: `#/components/schemas/${name}` };
  }

  #object(type: ts.Type): Schema {
    const properties: Record<string, Schema> = {};
    const required: string[] = [];
    for (const field of type.getProperties()) {
      const value = this.#checker.getTypeOfSymbol(field);
      if (isAbsent(value) || value.getCallSignatures().length > 0 || field.name.startsWith('#')) continue;
      const description = ts.displayPartsToString(field.getDocumentationComment(this.#checker));
      properties[field.name] = { ...this.of(value), ...(description && { description }) };
      const optional =
        field.flags & ts.SymbolFlags.Optional || (value.isUnion() && value.types.some(isAbsent));
      if (!optional) required.push(field.name);
    }
    const others = type.getStringIndexType();
    return { type: 'object', properties, required, ...(others && { additionalProperties: this.of(others) }) };
  }
}

function isAbsent(type: ts.Type): boolean {
  return Boolean(type.flags & (TypeFlags.Undefined | TypeFlags.Void));
}

/** A generic type has none, since each use of it has another shape. */
function nameOf(type: ts.Type): string | undefined {
  if (type.aliasSymbol) return type.aliasTypeArguments ? undefined : type.aliasSymbol.name;
  return type.isClassOrInterface() ? type.symbol.name : undefined;
}
