package store_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("The copies of configs", func() {
	const day = 24 * time.Hour
	began := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	inStore := func(ctx context.Context, work func(l store.Tx, add func(name, text string, after time.Duration))) {
		_, history := store.InMemory()
		defer history.Close()
		Expect(history.Write(ctx, func(l store.Tx) error {
			work(l, func(name, text string, after time.Duration) {
				at := began.Add(after)
				Expect(l.AddCopy("local", store.Copy{Kind: store.CopyConfig, Name: name, Changed: at, Text: text}, at)).To(Succeed())
			})
			return nil
		})).To(Succeed())
	}
	text := func(text string) OmegaMatcher { return HaveField("Text", text) }

	It("come with the last one before a period, and only from their own host", func(ctx context.Context) {
		inStore(ctx, func(l store.Tx, add func(string, string, time.Duration)) {
			for i := range 4 {
				add("/a", fmt.Sprint(i), time.Duration(i)*time.Hour)
			}
			Expect(l.CopiesSince("local", began.Add(150*time.Minute))).To(HaveExactElements(text("3"), text("2")))
			Expect(l.CopiesSince("other", began)).To(BeEmpty())
		})
	})

	It("are few for each file", func(ctx context.Context) {
		inStore(ctx, func(l store.Tx, add func(string, string, time.Duration)) {
			for i := range 30 {
				add("/a", fmt.Sprint(i), 0)
			}
			Expect(l.Copies("local", store.CopyConfig, "/a")).To(And(HaveLen(limit.StoredCopiesPerName), ContainElement(text("29"))))
		})
	})

	It("are forgotten a month after they last held", func(ctx context.Context) {
		inStore(ctx, func(l store.Tx, add func(string, string, time.Duration)) {
			add("/a", "replaced", 0)
			add("/a", "current", day)
			add("/b", "off the map", 0)
			now := began.Add(40 * day)
			Expect(l.MarkCopyCurrent("local", store.CopyConfig, "/a", now)).To(Succeed())
			Expect(l.TidyCopies("local", now, 400*day)).To(Succeed())
			Expect(l.CopiesSince("local", began)).To(HaveExactElements(text("current")))
		})
	})

	It("are bounded in size, and the oldest go first", func(ctx context.Context) {
		inStore(ctx, func(l store.Tx, add func(string, string, time.Duration)) {
			for i := range 40 {
				add(fmt.Sprint("/", i), strings.Repeat("x", limit.StoredCopyBytes), time.Duration(i)*time.Second)
			}
			Expect(l.TidyCopies("local", began.Add(time.Hour), day)).To(Succeed())
			kept := Must(l.CopiesSince("local", began))
			Expect(kept).To(HaveLen(limit.StoredCopiesBytes/limit.StoredCopyBytes - 1))
			Expect(kept[0].Name).To(Equal("/39"))
		})
	})
})
