// Sums, groups and caches.

/**
 * @param {Iterable<number>} numbers
 * @returns {number} at least 0
 */
function largest(numbers) {
    let most = 0;
    for (const number of numbers)
        most = Math.max(most, number);
    return most;
}

/**
 * @param {Iterable<number>} numbers
 * @returns {number}
 */
function sum(numbers) {
    let total = 0;
    for (const number of numbers)
        total += number;
    return total;
}

/**
 * @param {Map<number, number>} sums
 * @param {number} key
 * @param {number} amount
 */
function addTo(sums, key, amount) {
    sums.set(key, (sums.get(key) || 0) + amount);
}

/**
 * @template Key, Item
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>}
 */
function groupBy(items, keyOf) {
    /** @type {Map<Key, Item[]>} */
    const groups = new Map();
    for (const item of items)
        remember(groups, keyOf(item), () => []).push(item);
    return groups;
}

/**
 * @template Key, Result
 * @param {Map<Key, Result>} known
 * @param {Key} key
 * @param {() => Result} compute
 * @returns {Result}
 */
function remember(known, key, compute) {
    if (!known.has(key))
        known.set(key, compute());
    return /** @type {Result} */ (known.get(key));
}

/**
 * @template Result
 * @param {(keyof View)[]} inputs the parts of a view that the result depends on
 * @param {(scene: Scene) => Result} compute
 * @returns {(scene: Scene) => Result} which computes again only when one of them has changed
 */
function cachedBy(inputs, compute) {
    /** @type {{key: string, result: Result}|undefined} */
    let last;
    return scene => {
        const key = JSON.stringify(inputs.map(input => scene.view[input]));
        if (!last || last.key !== key)
            last = {key, result: compute(scene)};
        return last.result;
    };
}
