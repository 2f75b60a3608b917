export { unknownOperation } from '#contracts';
