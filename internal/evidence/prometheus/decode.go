package prometheus

import (
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
)

type labels map[string]string

// An envelope is what every answer has around its data.
type envelope struct {
	status, errorType, error string
	warnings                 []string
}

// readEnvelope streams the data to its reader. It fails unless the answer is whole, successful and has data.
func readEnvelope(from io.Reader, data func(*jsontext.Decoder) error) (e envelope, _ error) {
	in := jsontext.NewDecoder(from, jsontext.AllowInvalidUTF8(true))
	hasData := false
	err := members(in, func(name string) error {
		switch name {
		case "status":
			return json.UnmarshalDecode(in, &e.status)
		case "errorType":
			return json.UnmarshalDecode(in, &e.errorType)
		case "error":
			return json.UnmarshalDecode(in, &e.error)
		case "warnings":
			return list(func(warning string) {
				if len(e.warnings) < limit.PrometheusWarnings {
					e.warnings = append(e.warnings, warning)
				}
			})(in)
		case "data":
			hasData = true
			return data(in)
		}
		return in.SkipValue()
	})
	if err == nil && (e.status != "success" || !hasData) {
		err = errInvalid
	}
	return e, err
}

// vector returns a reader for the data of an instant query, which calls each for every sample.
func vector(each func(_ labels, at, value float64)) func(*jsontext.Decoder) error {
	return func(in *jsontext.Decoder) error {
		var resultType string
		var sample struct {
			Metric labels `json:"metric"`
			Value  [2]any `json:"value"`
		}
		next := func() error {
			clear(sample.Metric)
			sample.Value = [2]any{}
			if err := json.UnmarshalDecode(in, &sample); err != nil {
				return err
			}
			at, dated := sample.Value[0].(float64)
			text, _ := sample.Value[1].(string)
			value, err := strconv.ParseFloat(text, 64)
			if err != nil || !dated {
				return errInvalid
			}
			each(sample.Metric, at, value)
			return nil
		}
		err := members(in, func(name string) error {
			switch name {
			case "resultType":
				return json.UnmarshalDecode(in, &resultType)
			case "result":
				return items(in, next)
			}
			return in.SkipValue()
		})
		if err == nil && resultType != "vector" {
			return errInvalid
		}
		return err
	}
}

// list returns a reader for an array, which decodes one item at a time.
func list[T any](each func(T)) func(*jsontext.Decoder) error {
	return func(in *jsontext.Decoder) error {
		return items(in, func() error {
			var item T
			err := json.UnmarshalDecode(in, &item)
			if err == nil {
				each(item)
			}
			return err
		})
	}
}

// items calls next to read each item of an array. It takes null for an empty array, as some versions write it.
func items(in *jsontext.Decoder, next func() error) error {
	if in.PeekKind() == 'n' {
		return in.SkipValue()
	}
	return between(in, '[', ']', next)
}

// members calls value to read each member of an object.
func members(in *jsontext.Decoder, value func(name string) error) error {
	return between(in, '{', '}', func() error {
		name, err := in.ReadToken()
		if err != nil {
			return err
		}
		return value(name.String())
	})
}

// between reads an opening bracket, calls next until it meets the closing one, and reads that too.
func between(in *jsontext.Decoder, opening, closing jsontext.Kind, next func() error) error {
	token, err := in.ReadToken()
	if err == nil && token.Kind() != opening {
		return errInvalid
	}
	for err == nil && in.PeekKind() != closing {
		err = next()
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}
