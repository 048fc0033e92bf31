#include "judge/facts/store.h"

#include "base/alloc.h"

void store_free(struct store *store)
{
	for (size_t i = 0; i < store->count; i++)
		free(store->measurements[i]);
	free(store->measurements);
	json_decref(store->texts);
	json_decref(store->numbers);
}

const char *store_copy(struct store *store, const char *text)
{
	store->texts = store->texts ? store->texts : json_object();
	if (!json_object_get(store->texts, text))
		json_object_set_nocheck(store->texts, text, json_true());
	return json_object_iter_key(json_object_iter_at(store->texts, text));
}

const char *store_text(struct store *store, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);
	return store_copy(store, text);
}

const struct measurement *store_measurement(struct store *store, struct measurement measurement)
{
	autofree char *key = xasprintf("%s%s", measurement.table, measurement.label);

	store->numbers = store->numbers ? store->numbers : json_object();

	size_t number = number_for(store->numbers, key, store->count);

	if (number == store->count) {
		store->measurements = array_grow(store->measurements, store->count, sizeof(void *));
		store->measurements[store->count++] = duplicate(&measurement);
	}
	return store->measurements[number];
}
