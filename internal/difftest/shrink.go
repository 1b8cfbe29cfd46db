package difftest

// An edit has many places in a program where it may apply. It changes those with numbers from
// first to last-1, and returns the result, or "" if that is not a program. It also counts all the places.
type edit func(text string, first, last int) (edited string, places int)

// shrinkWith applies edits for as long as the program still fails. It tries each on many places at once, then on fewer.
func shrinkWith(edits []edit, text string, fails func(string) bool) string {
	tried := map[string]bool{"": true, text: true}
	for before := ""; before != text; {
		before = text
		for _, e := range edits {
			_, places := e(text, 0, 0)
			for size := places; size > 0; size /= 2 {
				for last := places; last > 0; last -= size { // From the end, where nothing depends on it.
					edited, _ := e(text, max(0, last-size), last)
					if !tried[edited] && fails(edited) {
						text = edited
					}
					tried[edited] = true
				}
				_, places = e(text, 0, 0)
			}
		}
	}
	return text
}
