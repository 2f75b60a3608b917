import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const inputSchemas = new WeakMap<z.ZodType, JsonSchema>();

function convert(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const converted: JsonSchema = z.toJSONSchema(schema, {
    io,
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      // Some model APIs refuse this keyword, and every key of a JSON object is a string anyway.
      delete jsonSchema.propertyNames;
    },
  });
  delete converted.$schema;
  return converted;
}

export function inputSchemaOf(schema: z.ZodType): JsonSchema {
  const converted = inputSchemas.get(schema) ?? convert(schema, 'input');
  inputSchemas.set(schema, converted);
  return converted;
}

export function outputSchemaOf(schema: z.ZodType): JsonSchema {
  return convert(schema, 'output');
}

export interface Field {
  name: string;
  /** As a person would write it: `string`, `integer`, `string[]`, `a | b`, `{id, title}[]`. */
  type: string;
  required: boolean;
  description?: string;
}

export function fieldsOf(schema: JsonSchema): Field[] {
  return Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => ({
    name,
    type: typeName(field),
    required: schema.required?.includes(name) ?? false,
    description: field.description,
  }));
}

function typeName(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.join(' | ');
  if (schema.anyOf) return schema.anyOf.map(typeName).join(' | ');
  if (schema.type === 'array') return `${typeName(schema.items as JsonSchema)}[]`;
  if (schema.properties) return `{${Object.keys(schema.properties).join(', ')}}`;
  return [schema.type ?? 'any'].flat().join(' | ');
}
