/* SPDX-License-Identifier: LGPL-2.1-or-later */
namespace app
{
struct Box {
    int value;
    __attribute__((noipa)) bool operator==(int other) const
    {
        return value == other;
    }
    __attribute__((noipa)) Box &operator=(int other)
    {
        return value = other, *this;
    }
};

template <typename T> __attribute__((noipa)) T twice(T value)
{
    return value + value;
}
} // namespace app

int main()
{
    app::Box box{ 0 };
    box = app::twice(3);
    return !(box == app::twice(short(3)));
}
