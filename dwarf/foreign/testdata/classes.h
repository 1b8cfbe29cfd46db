namespace geo {
enum class Color : unsigned char { Red, Green, Blue = 200 };
enum class Mode : long { Red = -5, Fast = 1L << 40 };

class Shape {
public:
  enum Kind { Round, Angular };
  Shape();
  virtual double area() const = 0;
  virtual ~Shape();
  virtual int sides() const;
  int inlined() const { return id; }
  static int total();
  static int count;
  int id;

private:
  static int secret();
  int hidden = 0;
};

struct Named {
  Named(const char *name);
  virtual const char *label() const;
  virtual ~Named();
  const char *name;
};

struct Square : Shape, Named {
  explicit Square(double side);
  Square(int width, int height);
  double area() const override;
  const char *label() const override;
  void scale(double by);
  template <class T> T as() const;
  double side;
};

struct Vec {
  double x, y;
  Vec operator+(const Vec &other) const;
  double &operator[](int i);
  bool operator==(const Vec &other) const;
  explicit operator bool() const;
};

template <class T> struct Box {
  Box(T item) : item(item) {}
  T get() const { return item; }
  T item;
};
} // namespace geo

struct Root {
  Root();
  virtual int get();
  virtual ~Root();
  int value;
};
struct Left : virtual Root {
  Left(int left);
  int get() override;
  int left;
};
struct Right : virtual Root {
  Right();
  int right;
};
struct Diamond : Left, Right {
  Diamond();
  ~Diamond();
};

struct Plain {
  virtual int first();
};
struct Late : Plain {
  virtual int second();
  virtual ~Late();
  virtual int third();
};
// Its destructor is virtual only because that of its second base is.
struct Mixed : Plain, Root {
  virtual int fourth();
};

struct Owner {
  ~Owner();
  int handle;
};
struct Holder {
  Owner owner;
};
struct Inline {
  ~Inline() {}
  int x;
};
// The names of these look like the marks of constructors.
struct C2x {
  C2x();
};
struct C1x {
  C1x();
};
struct Refined : geo::Shape {
  Refined();
  int sides() const override;
};
