import { Module } from '@nestjs/common';
import { LockBooks } from './lock-books.js';

/** Imported, and not provided anew, so that the services of one process share one list of locks. */
@Module({ providers: [LockBooks], exports: [LockBooks] })
export class LockBooksModule {}
