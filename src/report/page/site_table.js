// The table of sites, beside the flame graph.

const ROWS_AT_A_TIME = 100;

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {Map<number, number>} amounts by site
 */

/**
 * @param {Scene} scene
 * @returns {Column[]}
 */
function makeColumns(scene) {
    const {view: {from, dump}, value, source} = scene;
    if (scene.isDifference) {
        return [
            {id: 'before', label: 'Before', amounts: siteAmounts(scene, value, 0, from)},
            {id: 'after', label: 'After', amounts: siteAmounts(scene, value, 0, dump)},
            {id: 'change', label: 'Change', amounts: siteAmounts(scene, value, from, dump)},
        ];
    }
    const others =
        source.values.filter(other => other !== value && other.isBytes === value.isBytes);
    return [value, ...others].map(other => {
        const amounts = siteAmounts(scene, other, from, dump);
        return {id: other.id, label: other.label.split(' ')[0], amounts};
    });
}

class SiteTable {
    /**
     * @param {Navigate} navigate
     * @param {Scene} scene
     * @param {Band[]} bands
     */
    constructor(navigate, scene, bands) {
        const columns = makeColumns(scene);
        this.navigate = navigate;
        this.scene = scene;
        this.bands = bands;
        this.columns = columns;
        /** The column that the flame graph shows. */
        this.main = columns[scene.isDifference ? columns.length - 1 : 0];
        this.total = sum([...this.main.amounts.values()].map(Math.abs));
        const wanted = scene.view.sort.replace(/^-/, '');
        const isKnown = wanted === 'name' || columns.some(({id}) => id === wanted);
        this.sortedBy = isKnown ? wanted : this.main.id;
        this.isReversed = scene.view.sort.startsWith('-');
        this.sites = this.sortSites();
    }

    /** @returns {number[]} names from A, and amounts from the largest; the folded ones last */
    sortSites() {
        const {index} = this.scene;
        const sites = [...new Set(this.columns.flatMap(({amounts}) => [...amounts.keys()]))];
        const column = this.columns.find(({id}) => id === this.sortedBy);
        if (column) {
            // Sorting is stable, so the last column breaks ties.
            for (const {amounts} of [this.columns[this.columns.length - 1], column])
                sites.sort((a, b) => (amounts.get(b) || 0) - (amounts.get(a) || 0));
        } else {
            const names = new Map(sites.map(site => [site, siteLabel(index, site)]));
            const {compare} = new Intl.Collator('en');
            sites.sort((a, b) => compare(names.get(a) || '', names.get(b) || ''));
        }
        const listed = (this.isReversed ? sites.reverse() : sites).filter(site => site >= 0);
        return listed.length < sites.length ? [...listed, -1] : listed;
    }

    /** @param {number} rowCount */
    show(rowCount) {
        const {source} = this.scene;
        const heads = this.columns.map(({id, label}) => this.makeHead(id, label));
        const title = this.makeHead('name', source.kind === 'java' ? 'Class' : 'Site');
        const totals =
            this.columns.map(column => this.makeCell(column, sum([...column.amounts.values()])));
        refill(byId('site-head'), [title, ...this.withShare(heads, make('th', '', 'Share'))]);
        refill(byId('site-rows'), this.sites.slice(0, rowCount).map(site => this.makeRow(site)));
        refill(byId('site-total'),
               [make('td', '', 'Total'), ...this.withShare(totals, make('td', ''))]);
        byId('more-sites').hidden = rowCount >= this.sites.length;
        byId('more-sites').onclick = () => this.show(rowCount * 2);
    }

    /**
     * @param {HTMLElement[]} cells by column
     * @param {HTMLElement} share goes beside the amount that it is of; a difference has none
     * @returns {HTMLElement[]}
     */
    withShare(cells, share) {
        return this.scene.isDifference ? cells : [cells[0], share, ...cells.slice(1)];
    }

    /**
     * @param {string} id
     * @param {string} label
     * @returns {HTMLElement}
     */
    makeHead(id, label) {
        const isSorted = id === this.sortedBy;
        const sort = isSorted && !this.isReversed ? `-${id}` : id;
        const button = makeButton('', () => this.navigate({sort}), label);
        button.dataset.key = id;
        const head = make('th', '', button);
        const isRising = (id === 'name') !== this.isReversed;
        if (isSorted)
            head.setAttribute('aria-sort', isRising ? 'ascending' : 'descending');
        return head;
    }

    /**
     * @param {Column} column
     * @param {number} amount
     * @returns {HTMLElement}
     */
    makeCell(column, amount) {
        const isChange = column === this.main && this.scene.isDifference;
        const tone = amount === 0 ? 'zero' : !isChange ? '' : amount > 0 ? 'grown' : 'shrunk';
        const cell = make('td', tone, formatAmount(this.scene.value, amount, isChange));
        cell.title = formatCount(amount);
        return cell;
    }

    /**
     * @param {number} site
     * @returns {HTMLElement}
     */
    makeRow(site) {
        const {index, view} = this.scene;
        const known = index.sites[site];
        const size = Math.abs(this.main.amounts.get(site) || 0);
        const choose = () => this.navigate({site: site === view.site ? -1 : site, zoom: ''});
        const subtitle = known ? siteSubtitle(known) : 'each too small to list';
        const button = makeButton('site', choose, makeSwatch(bandColour(this.bands, site)),
                                  make('span', 'name', siteLabel(index, site)),
                                  make('span', 'note', subtitle));
        button.title = known ? `${known.name}\n${subtitle}` : '';
        button.dataset.key = String(site);
        button.disabled = !known;
        const cells = this.columns.map(each => this.makeCell(each, each.amounts.get(site) || 0));
        const share = make('td', 'zero', formatShare(size, this.total));
        const row = make('tr', known && site === view.site ? 'chosen' : '', make('td', '', button),
                         ...this.withShare(cells, share));
        row.style.backgroundSize = `${this.total && 100 * size / this.total}% calc(100% - 2px)`;
        return row;
    }
}
