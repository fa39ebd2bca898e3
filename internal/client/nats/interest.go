package nats

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Withdrawal names the consumers of one stream that stop waiting for messages, each with the
// filters that it goes on waiting for. A consumer that goes altogether has none.
type Withdrawal map[string][]string

// withdrawals are those that this client has been asked about, by stream. Without them, two
// consumers that go in one run would each count on the other to hold their messages.
type withdrawals struct {
	mutex    sync.Mutex
	byStream map[string]Withdrawal
}

func (w *withdrawals) add(stream string, withdrawal Withdrawal) (all Withdrawal) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byStream == nil {
		w.byStream = map[string]Withdrawal{}
	}
	all = Withdrawal{}
	maps.Copy(all, w.byStream[stream])
	maps.Copy(all, withdrawal)
	w.byStream[stream] = all
	return all
}

// CountWithdrawn counts what a stream discards if the chosen consumers wait only for filters, or with none are deleted.
func (c *Client) CountWithdrawn(
	ctx context.Context, name string, filters []string, chosen func(Consumer) bool,
) (Tally, error) {
	stream, err := c.FindStreamAtLeader(ctx, name)
	if err != nil || stream.Config.Retention != RetentionInterest || stream.State.Messages == 0 {
		return Tally{}, err
	}
	consumers, err := c.ListConsumersAtLeaders(ctx, name)
	if err != nil {
		return Tally{}, err
	}
	withdrawal := Withdrawal{}
	for _, consumer := range consumers {
		if chosen(consumer) {
			withdrawal[consumer.Name] = filters
		}
	}
	return c.CountAbandoned(ctx, stream, consumers, withdrawal)
}

// CountAbandoned counts the messages that a withdrawal removes from a stream with interest retention.
func (c *Client) CountAbandoned(
	ctx context.Context, stream Stream, consumers []Consumer, withdrawal Withdrawal,
) (Tally, error) {
	if len(withdrawal) == 0 {
		return Tally{}, nil
	}
	all := c.withdrawals.add(stream.Config.Name, withdrawal)
	var (
		leaving []Consumer
		bound   int64
	)
	for _, consumer := range consumers {
		if _, leaves := withdrawal[consumer.Name]; leaves {
			leaving = append(leaving, consumer)
			bound += consumer.waitingAtMost(stream.State.Messages)
		}
	}
	if len(consumers) == 1 && len(leaving) == 1 && len(withdrawal[leaving[0].Name]) == 0 {
		// The server purges the stream, whatever its last consumer was waiting for.
		return Tally{Count: stream.State.Messages}, nil
	}
	return c.tallyInterest(ctx, min(bound, stream.State.Messages), interest{
		stream: stream, consumers: consumers, withdrawal: all,
		atStake: func(subject string) bool {
			return slices.ContainsFunc(leaving, func(consumer Consumer) bool {
				return consumer.matches(subject) && !matchesAny(withdrawal[consumer.Name], subject)
			})
		},
	})
}

// CountUnwanted counts the messages that no consumer is waiting for, which interest retention removes.
func (c *Client) CountUnwanted(ctx context.Context, stream Stream, consumers []Consumer) (Tally, error) {
	if len(consumers) == 0 {
		return Tally{Count: stream.State.Messages}, nil
	}
	everything := interest{stream: stream, consumers: consumers, atStake: func(string) bool { return true }}
	bound := stream.State.Messages
	for _, consumer := range consumers {
		if everything.lasts(consumer) {
			bound = min(bound, stream.State.Messages-consumer.waitingAtLeast())
		}
	}
	return c.tallyInterest(ctx, bound, everything)
}

// tallyInterest improves on a bound that the caller has from the consumers' own counts.
func (c *Client) tallyInterest(ctx context.Context, bound int64, i interest) (Tally, error) {
	if bound <= 0 || i.stream.State.Subjects*int64(len(i.consumers)) > mostSubjectsTallied {
		return atMost(max(bound, 0)), nil
	}
	var err error
	if i.subjects, err = client.Collect(c.subjectCounts(ctx, i.stream.Config.Name, ">")); err != nil {
		return Tally{}, err
	}
	tally := i.unwanted()
	if tally.AtMost {
		i.oldest, err = c.oldestSequences(ctx, i.stream.Config.Name, i.subjects, i.atStake)
		tally = i.unwanted()
	}
	tally.Count = min(tally.Count, bound)
	return tally, err
}

// interest works out which messages some consumer is waiting for. The server tells only how
// many each consumer is waiting for, and how many each subject has.
type interest struct {
	stream     Stream
	consumers  []Consumer
	withdrawal Withdrawal
	subjects   []subjectCount
	// atStake picks the subjects to judge.
	atStake func(subject string) bool
	// oldest has the first sequence of some subjects.
	oldest map[string]int64
}

// unwanted groups the subjects by the consumers that go on reading them. A group loses
// no more messages than any one of those consumers has finished with.
func (i interest) unwanted() Tally {
	type group struct {
		readers  []Consumer
		messages int64
	}
	groups, matching := map[string]group{}, map[string]int64{}
	for _, subject := range i.subjects {
		var (
			readers []Consumer
			names   []string
			unread  bool
		)
		for _, consumer := range i.consumers {
			if !consumer.matches(subject.name) {
				continue
			}
			matching[consumer.Name] += subject.messages
			if filters, leaves := i.withdrawal[consumer.Name]; i.lasts(consumer) && (!leaves || matchesAny(filters, subject.name)) {
				readers, names = append(readers, consumer), append(names, consumer.Name)
				unread = unread || consumer.Delivered.Sequence < i.oldest[subject.name]
			}
		}
		if i.atStake(subject.name) && !unread {
			key := strings.Join(names, " ")
			groups[key] = group{readers, groups[key].messages + subject.messages}
		}
	}

	var tally Tally
	for _, group := range groups {
		lost := group.messages
		for _, reader := range group.readers {
			lost = min(lost, max(matching[reader.Name]-reader.waitingAtLeast(), 0))
		}
		exact := len(group.readers) == 0 || len(group.readers) == 1 && matching[group.readers[0].Name] == group.messages
		tally = Tally{Count: tally.Count + lost, AtMost: tally.AtMost || lost > 0 && !exact}
	}
	return tally
}

// lasts reports whether a consumer can be relied on to hold its messages until they are read.
func (i interest) lasts(consumer Consumer) bool {
	threshold := cmp.Or(consumer.Config.InactiveThreshold, i.stream.Config.ConsumerLimits.InactiveThreshold)
	return consumer.Config.Durable != "" && !consumer.WouldExpire(threshold)
}

// CountSkipped counts the messages that new filters add to a consumer, and that it may have
// passed already. It never goes back for them, and a work queue takes them for acknowledged.
func (c *Client) CountSkipped(ctx context.Context, stream Stream, consumer Consumer, filters []string) (Tally, error) {
	name := stream.Config.Name
	if stream.State.Subjects > mostSubjectsTallied {
		return atMost(max(stream.State.Messages-consumer.waitingAtLeast(), 0)), nil
	}
	isAdded := func(subject string) bool {
		return (len(filters) == 0 || matchesAny(filters, subject)) && !consumer.matches(subject)
	}
	added, err := client.Collect(client.Filter(c.subjectCounts(ctx, name, ">"), func(s subjectCount) bool {
		return isAdded(s.name)
	}))
	if err != nil || len(added) == 0 {
		return Tally{}, err
	}
	oldest, err := c.oldestSequences(ctx, name, added, isAdded)
	if err != nil {
		return Tally{}, err
	}
	// While it looks for a message, a consumer moves on unseen as far as the next one that matches.
	position := int64(math.MaxInt64)
	for _, filter := range consumer.Config.Filters() {
		next, err := c.getMessage(ctx, name, messageQuery{Next: filter, Sequence: consumer.Delivered.Sequence + 1})
		if err == nil {
			position = min(position, next.Sequence)
		} else if !cannotRead(err) && !hasCode(err, codeMessageNotFound) {
			return Tally{}, err
		}
	}
	var count int64
	for _, subject := range added {
		if oldest[subject.name] < position {
			count += subject.messages
		}
	}
	return atMost(count), nil
}

// oldestSequences finds where the wanted subjects start, if they are few and the login may read messages.
func (c *Client) oldestSequences(
	ctx context.Context, stream string, subjects []subjectCount, wanted func(string) bool,
) (map[string]int64, error) {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(subject subjectCount) bool { return !wanted(subject.name) })
	oldest := map[string]int64{}
	for _, subject := range subjects[:min(len(subjects), mostMessagesRead)] {
		message, err := c.getMessage(ctx, stream, messageQuery{Next: subject.name})
		if cannotRead(err) {
			break
		}
		if err != nil && !hasCode(err, codeMessageNotFound) {
			return nil, err
		}
		oldest[subject.name] = message.Sequence
	}
	return oldest, nil
}
