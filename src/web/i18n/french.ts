/** French writes "de bob", but "d’anne". */
export function de(name: string): string {
  return /^[aeiouàâéèêîô]/i.test(name) ? `d’${name}` : `de ${name}`;
}
