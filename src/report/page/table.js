// The table beside the flame graph.

const ROWS_AT_A_TIME = 100;

/** A longer note goes above the amounts, and not beside them. */
const LONGEST_NOTE_BESIDE = 26;

class Table {
    /** @param {Navigate} navigate */
    constructor(navigate) {
        this.navigate = navigate;
        this.rowCount = ROWS_AT_A_TIME;
        // Choosing a row leaves the table as long as it was.
        this.shorten = cachedBy([...AMOUNT_INPUTS, 'functions', 'search', 'sort'], () => {
            this.rowCount = ROWS_AT_A_TIME;
            byId('table').scrollTop = 0;
        });
    }

    /**
     * @param {Scene} scene
     * @param {Listing} listing
     * @param {Band[]} bands that give the rows their colours, if they have any
     */
    show(scene, listing, bands) {
        const {view, isDifference} = scene, {columns, main} = listing;
        this.shorten(scene);
        const wanted = view.sort.replace(/^-/, '');
        const isKnown = wanted === 'name' || columns.some(({id}) => id === wanted);
        const order = isKnown ? view.sort : listing.isRanked ? '' : main.id;
        const rows = sortRows(listing, order), shown = rows.slice(0, this.rowCount);
        if (listing.chosen >= 0 && rows.indexOf(listing.chosen) >= shown.length)
            shown.push(listing.chosen);

        /** @type {(cells: HTMLElement[], share: HTMLElement) => HTMLElement[]} */
        const withShare = ([first, ...rest], share) =>
            isDifference ? [first, ...rest] : [first, share, ...rest];
        const heads = withShare(columns.map(({id, heading}) => this.makeHead(id, heading, order)),
                                make('th', '', 'Share'));
        byId('table').style.setProperty('--columns', String(heads.length));
        refill(byId('table-head'), [this.makeHead('name', listing.heading, order), ...heads]);
        refill(byId('table-rows'), shown.map(row => {
            const size = Math.abs(main.amounts.get(row) || 0);
            const cells = withShare(columns.map(each => makeCell(each, each.amounts.get(row) || 0)),
                                    make('td', 'zero', formatShare(size, listing.whole)));
            const line = make('tr', row >= 0 && row === listing.chosen ? 'chosen' : '',
                              this.makeName(listing, row, bands), ...cells);
            line.style.backgroundSize = `${100 * size / (listing.whole || 1)}% calc(100% - 2px)`;
            return line;
        }));
        const isFiltered = makeMatcher(view.search) !== null;
        const totals = columns.map(column => {
            const summed = isFiltered ? rows : [...column.amounts.keys()];
            const total = sum(summed.map(row => column.amounts.get(row) || 0));
            return column.overlaps ? make('td', '') : makeCell(column, total);
        });
        byId('table-total').hidden = isFiltered && rows.length === 0;
        refill(byId('table-total'), [
            make('td', '', isFiltered ? 'Matching' : 'Total'),
            ...withShare(totals, make('td', '')),
        ]);

        byId('find-functions').hidden =
            !isFiltered || listing.heading !== 'Site' || rows.length > 0;
        byId('more-rows').hidden = shown.length === rows.length;
        byId('more-rows').textContent = `${formatCount(rows.length - shown.length)} more`;
        byId('more-rows').onclick = () => {
            const firstNew = this.rowCount;
            this.rowCount *= 2;
            this.show(scene, listing, bands);
            byId('table-rows').querySelectorAll('button')[firstNew].focus();
        };
        scrollWithin(byId('table'), byId('table-rows').querySelector('.chosen'));
    }

    /**
     * @param {string} id
     * @param {string} heading
     * @param {string} order
     * @returns {HTMLElement}
     */
    makeHead(id, heading, order) {
        const sort = order === id ? `-${id}` : id;
        const button = makeButton('', () => this.navigate({sort}), heading);
        button.dataset.key = id;
        const head = make('th', '', button);
        const isRising = (id === 'name') === (order === id);
        if (order === id || order === `-${id}`)
            head.setAttribute('aria-sort', isRising ? 'ascending' : 'descending');
        return head;
    }

    /**
     * @param {Listing} listing
     * @param {number} row
     * @param {Band[]} bands
     * @returns {HTMLElement}
     */
    makeName(listing, row, bands) {
        const {name, label, note} = listing.describe(row);
        const swatch = bands.length > 0 ? makeSwatch(bandColour(bands, row)) : '';
        const button = makeButton(
            'row-name', () => this.navigate(listing.choose(row)),
            make('span', 'name', swatch, label),
            make('span', note.length > LONGEST_NOTE_BESIDE ? 'note long' : 'note', note));
        button.title = name;
        button.dataset.key = String(row);
        button.disabled = row < 0;
        return make('td', '', button);
    }
}

/**
 * @param {Listing} listing
 * @param {string} order a column's id or "name", after "-" to reverse it, or "" to keep theirs
 * @returns {number[]} names from A, and amounts and changes from the largest; the folded row last
 */
function sortRows({rows, columns, tieBreakers, describe}, order) {
    const sorted = rows.filter(row => row >= 0);
    const column = columns.find(({id}) => id === order.replace(/^-/, ''));
    if (column) {
        // Sorting is stable, so each pass breaks the ties of the next.
        for (const amounts of [column.amounts, ...tieBreakers].reverse())
            sorted.sort((a, b) => Math.abs(amounts.get(b) || 0) - Math.abs(amounts.get(a) || 0));
    } else if (order) {
        const labels = new Map(sorted.map(row => [row, describe(row).label]));
        const {compare} = new Intl.Collator('en');
        sorted.sort((a, b) => compare(labels.get(a) || '', labels.get(b) || ''));
    }
    return (order.startsWith('-') ? sorted.reverse() : sorted).concat(rows.filter(row => row < 0));
}

/**
 * @param {Column} column
 * @param {number} amount
 * @returns {HTMLElement}
 */
function makeCell({value, isChange}, amount) {
    const tone = Math.round(amount) === 0 ? 'zero'
        : !isChange                       ? ''
        : amount > 0                      ? 'grown'
                                          : 'shrunk';
    const cell = make('td', tone, formatAmount(value, amount, isChange));
    cell.title = formatCount(amount);
    return cell;
}
