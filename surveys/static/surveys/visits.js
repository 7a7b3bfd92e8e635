// A long row of visits opens on the one to rate. As an element, it does so however it came onto the page.

customElements.define(
  "visit-table",
  class extends HTMLElement {
    connectedCallback() {
      const heads = [...this.querySelectorAll("thead th")];
      const before = heads.slice(1, heads.indexOf(this.querySelector(".rated")));
      const room = this.clientWidth - heads[0].offsetWidth - this.querySelector(".rated").offsetWidth;
      // Whole columns are scrolled away, until those before it fill no more than half of the room.
      const width = before.reduce((sum, head) => sum + head.offsetWidth, 0);
      let left = 0;
      while (before.length > 1 && width - left > room / 2) left += before.shift().offsetWidth;
      this.scrollLeft = left;
      this.parentElement.querySelector("h2 small").hidden = this.scrollWidth <= this.clientWidth;
    }
  },
);
