/** What a store offers to operators: search, counts, repair and purging. */
@NullMarked
package io.outboxee.internal.store.admin;

import org.jspecify.annotations.NullMarked;
